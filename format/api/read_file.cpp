#include <algorithm>
#include <atomic>
#include <caliq/format.hpp>

#include "format/api/lent_entries.hpp"
#include "format/api/read_ahead.hpp"
#include "format/encodings.hpp"

namespace caliq {
namespace {

/// In place, since a variant that is built in parts and then copied whole stalls the processor.
void set_value(Entry& entry, Cell cell) {
  Datum& datum = entry.value;
  switch (entry.type) {
    case Type::int64: datum.emplace<std::int64_t>(static_cast<std::int64_t>(cell)); break;
    case Type::uint64:
    case Type::address: datum.emplace<std::uint64_t>(cell); break;
    case Type::real: datum.emplace<double>(std::bit_cast<double>(cell)); break;
    case Type::boolean: datum.emplace<bool>(cell != 0); break;
    case Type::type: datum.emplace<std::string_view>(name_of(static_cast<Type>(cell))); break;
    default: datum.emplace<std::string_view>(text_of(cell));
  }
}

void set_entry(Entry& entry, const Attribute& attribute, Value value) {
  entry.name = attribute.name.text();
  entry.properties = attribute.properties;
  entry.type = attribute.type;
  entry.alias = attribute.alias.text();
  entry.unit = attribute.unit.text();
  value ? set_value(entry, value.cell) : void(entry.value = {});
}

/// Lists the entries of one record after another, and leaves those that stay the same.
class EntryLister {
 public:
  /// The nodes, outermost first, then the immediate values. Valid until the next call.
  std::span<const Entry> list(Record record) {
    if (record.shape == nullptr) return {};
    std::size_t end = 0;
    for (const Node* ref : record.shape->refs) end += ref->depth;
    entries_.resize(end + record.shape->columns.size());
    nodes_.resize(entries_.size());
    for (std::size_t slot = 0; slot < record.shape->columns.size(); ++slot) {
      set_entry(entries_[end + slot], *record.shape->columns[slot], record.value(slot));
      nodes_[end + slot] = nullptr;
    }
    for (const Node* node : record.shape->refs) {
      // Where a node is in its place, so are its ancestors.
      for (std::size_t place = std::exchange(end, end - node->depth);
           node != nullptr && std::exchange(nodes_[--place], node) != node; node = node->parent)
        set_entry(entries_[place], *node->attribute, node->value);
    }
    return entries_;
  }

 private:
  std::vector<Entry> entries_;
  std::vector<const Node*> nodes_;  ///< that of each entry, if it has one
};

/// Gives out the records of batches.
class Deliverer {
 public:
  explicit Deliverer(const ReadHandlers& handlers) : handlers_(handlers) {}
  Deliverer(const Deliverer&) = delete;
  Deliverer& operator=(const Deliverer&) = delete;
  ~Deliverer() { lent_ = {}; }

  void deliver(const Batch& batch) {
    if (handlers_.record) put_in_order(batch);
    std::uint32_t row = 0;
    for (const RunSpan& span : batch.runs) {
      for (; handlers_.record && row < span.end_row; ++row) {
        if (row + rows_ahead < batch.row_count) prefetch(*rows_[row + rows_ahead].group);
        deliver_record(rows_[row]);
      }
      if (span.ends && handlers_.run_end) deliver_run(span.run);
    }
    for (const std::string& warning : batch.warnings) {
      if (!handlers_.warning) throw Error(warning);
      handlers_.warning(warning);
    }
  }

 private:
  /// What the records of a segment share.
  struct Group {
    const Shape* shape;
    LentEntries kept;  ///< if its entries are kept
    std::size_t width;
  };

  struct Row {
    const Group* group;
    const Cell* cells;
  };

  static constexpr std::uint32_t rows_ahead = 4;

  /// Hundreds of shapes in no order have more entries than the nearest caches hold.
  static void prefetch(const Group& group) {
    constexpr std::size_t most = 8;
    const std::span<Entry> entries = group.kept.entries;
    for (const Entry& entry : entries.last(std::min(entries.size(), most)))
      __builtin_prefetch(&entry.value, 1);
  }

  /// A column at a time, which is the quick way to read what another core wrote.
  void put_in_order(const Batch& batch) {
    rows_.resize(batch.row_count);
    cells_.reset();
    auto* group = cells_.allocate<Group>(batch.segments.size());
    for (const Segment& segment : batch.segments) {
      const std::size_t width = segment.shape->columns.size();
      const std::size_t size = segment.size;
      Cell* cells = cells_.allocate<Cell>(width * size);
      for (std::size_t slot = 0; slot < width; ++slot) {
        const Cell* column = segment.columns[slot];
        for (std::size_t i = 0; i < size; ++i) cells[i * width + slot] = column[i];
      }
      for (std::size_t i = 0; i < size; ++i) rows_[segment.rows[i]] = {group, cells + i * width};
      *group++ = {segment.shape, kept_entries(*segment.shape, cells, size), width};
    }
  }

  /// A shape with many records keeps its entries, and only their values change.
  LentEntries kept_entries(const Shape& shape, const Cell* cells, std::size_t records) {
    constexpr std::size_t many_records = 4;
    constexpr std::size_t most_bytes = 8 << 20;
    static constinit std::atomic<std::uint64_t> last_serial = 0;
    LentEntries& kept = kept_[shape.id];
    if (kept.entries.empty() && shape.id != transient_id && records >= many_records &&
        kept_entries_.used_bytes() <= most_bytes) {
      kept.entries = kept_entries_.copy(lister_.list({&shape, cells}));
      const auto is_value = [](const Attribute* column) { return column->is(property::as_value); };
      if (std::ranges::all_of(shape.columns, is_value)) kept.serial = ++last_serial;
    }
    return kept;
  }

  void deliver_record(Row row) {
    const auto& [shape, kept, width] = *row.group;
    if (kept.entries.empty()) return handlers_.record(lister_.list({shape, row.cells}));
    for (Entry& entry : kept.entries.last(width)) set_value(entry, *row.cells++);
    lent_ = kept;
    handlers_.record(kept.entries);
  }

  void deliver_run(const Run& run) {
    handlers_.run_end(run.file.text(), lister_.list(run.globals));
  }

  const ReadHandlers& handlers_;
  LentEntries& lent_ = last_lent;
  std::vector<Row> rows_;
  Arena cells_;
  EntryLister lister_;
  IdTable<LentEntries> kept_;  ///< by shape
  Arena kept_entries_;
};

}  // namespace

void read_file(const std::string& path, const ReadHandlers& handlers) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = static_cast<bool>(handlers.record);
  request.runs = true;
  const Input input = describe_input(path);
  BatchReader reader(open_reader(input, catalog, request), catalog, request);
  Deliverer deliverer(handlers);
  const auto deliver = [&](const Batch& batch) { deliverer.deliver(batch); };
  // A pipe has no size. It is not read ahead, since a handler's exception would wait for it.
  constexpr std::uint64_t worth_a_thread = 2 << 20;
  input.size >= worth_a_thread ? read_ahead(reader, request, deliver) : reader.for_each(deliver);
}

}  // namespace caliq

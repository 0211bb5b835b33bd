#include <algorithm>
#include <caliq/format.hpp>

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

Entry to_entry(const Attribute& attribute, Value value) {
  Entry entry{attribute.name.text(),  {},
              attribute.properties,   attribute.type,
              attribute.alias.text(), attribute.unit.text()};
  if (value) set_value(entry, value.cell);
  return entry;
}

/// The nodes, outermost first, then the immediate values.
void list_entries(Record record, std::vector<Entry>& entries) {
  entries.clear();
  if (record.shape == nullptr) return;
  record.for_each_entry([&](const Attribute& attribute, Value value) {
    entries.push_back(to_entry(attribute, value));
  });
  std::reverse(entries.begin(), entries.end() - std::ssize(record.shape->columns));
}

/// Gives out the records of batches.
class Deliverer {
 public:
  explicit Deliverer(const ReadHandlers& handlers) : handlers_(handlers) {}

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
    std::span<Entry> kept;  ///< if its entries are kept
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
    for (const Entry& entry : group.kept.last(std::min(group.kept.size(), most)))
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
  std::span<Entry> kept_entries(const Shape& shape, const Cell* cells, std::size_t records) {
    constexpr std::size_t many_records = 4;
    constexpr std::size_t most_bytes = 8 << 20;
    std::span<Entry>& kept = kept_[shape.id];
    if (kept.empty() && records >= many_records && kept_entries_.used_bytes() <= most_bytes) {
      list_entries({&shape, cells}, entries_);
      kept = kept_entries_.copy<Entry>(entries_);
    }
    return kept;
  }

  void deliver_record(Row row) {
    const auto& [shape, kept, width] = *row.group;
    if (kept.empty()) {
      list_entries({shape, row.cells}, entries_);
      return handlers_.record(entries_);
    }
    for (Entry& entry : kept.last(width)) set_value(entry, *row.cells++);
    handlers_.record(kept);
  }

  void deliver_run(const Run& run) {
    list_entries(run.globals, entries_);
    handlers_.run_end(run.file.text(), entries_);
  }

  const ReadHandlers& handlers_;
  std::vector<Row> rows_;
  Arena cells_;
  std::vector<Entry> entries_;
  IdTable<std::span<Entry>> kept_;  ///< by shape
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

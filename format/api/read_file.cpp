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
      for (; handlers_.record && row < span.end_row; ++row) deliver_record(records_[row]);
      if (span.ends && handlers_.run_end) deliver_run(span.run);
    }
    for (const std::string& warning : batch.warnings) {
      if (!handlers_.warning) throw Error(warning);
      handlers_.warning(warning);
    }
  }

 private:
  /// A column at a time, which is the quick way to read what another core wrote.
  void put_in_order(const Batch& batch) {
    records_.resize(batch.row_count);
    cells_.reset();
    for (const Segment& segment : batch.segments) {
      const std::size_t width = segment.shape->columns.size();
      Cell* cells = cells_.allocate<Cell>(width * segment.size);
      for (std::size_t slot = 0; slot < width; ++slot) {
        for (std::size_t i = 0; i < segment.size; ++i)
          cells[i * width + slot] = segment.columns[slot][i];
      }
      for (std::size_t i = 0; i < segment.size; ++i)
        records_[segment.rows[i]] = {segment.shape, cells + i * width};
      keep_entries(*segment.shape, cells, segment.size);
    }
  }

  /// A shape with many records keeps its entries, and only their values change.
  void keep_entries(const Shape& shape, const Cell* cells, std::size_t records) {
    constexpr std::size_t many_records = 4;
    constexpr std::size_t most_bytes = 8 << 20;
    if (records < many_records || kept_entries_.used_bytes() > most_bytes ||
        !kept_[shape.id].empty())
      return;
    list_entries({&shape, cells}, entries_);
    kept_[shape.id] = kept_entries_.copy<Entry>(entries_);
  }

  void deliver_record(Record record) {
    const std::span<Entry> kept = kept_[record.shape->id];
    if (kept.empty()) {
      list_entries(record, entries_);
      return handlers_.record(entries_);
    }
    for (Entry& entry : kept.last(record.shape->columns.size())) set_value(entry, *record.cells++);
    handlers_.record(kept);
  }

  void deliver_run(const Run& run) {
    list_entries(run.globals, entries_);
    handlers_.run_end(run.file.text(), entries_);
  }

  const ReadHandlers& handlers_;
  std::vector<Record> records_;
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

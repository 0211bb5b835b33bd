#include <algorithm>
#include <array>
#include <caliq/format.hpp>
#include <future>

#include "format/batch_reader.hpp"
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

/// The nodes, outermost first, then the immediate values that `cell_at(slot)` gives.
template <class CellAt>
void list_entries(const Shape& shape, const CellAt& cell_at, std::vector<Entry>& entries) {
  entries.clear();
  for (const Node* node : shape.refs) {
    for (; node != nullptr; node = node->parent)
      entries.push_back(to_entry(*node->attribute, node->value));
  }
  std::reverse(entries.begin(), entries.end());
  for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
    entries.push_back(to_entry(*shape.columns[slot], {shape.columns[slot]->type, cell_at(slot)}));
  }
}

/// Gives out the records of batches.
class Deliverer {
 public:
  explicit Deliverer(const ReadHandlers& handlers) : handlers_(handlers) {}

  void deliver(const Batch& batch) {
    segment_of_.resize(batch.row_count);
    for (std::uint32_t index = 0; index < batch.segments.size(); ++index) {
      const Segment& segment = batch.segments[index];
      for (const std::uint32_t row : std::span(segment.rows, segment.size))
        segment_of_[row] = index;
    }
    delivered_.assign(batch.segments.size(), 0);
    std::uint32_t row = 0;
    for (const RunSpan& span : batch.runs) {
      for (; handlers_.record && row < span.end_row; ++row)
        deliver_record(batch.segments[segment_of_[row]], delivered_[segment_of_[row]]++);
      if (span.ends && handlers_.run_end) deliver_run(span.run);
    }
    for (const std::string& warning : batch.warnings) {
      if (!handlers_.warning) throw Error(warning);
      handlers_.warning(warning);
    }
  }

 private:
  /// A shape with many records keeps its entries, and only their values change.
  void deliver_record(const Segment& segment, std::uint32_t index) {
    constexpr std::size_t many_records = 4;
    constexpr std::size_t most_kept_entries = 1 << 16;
    const auto cell_at = [&](std::size_t slot) { return segment.columns[slot][index]; };
    std::span<Entry>& own = kept_[segment.shape->id];
    if (own.empty()) {
      list_entries(*segment.shape, cell_at, entries_);
      if (segment.size >= many_records && arena_.used_bytes() < most_kept_entries * sizeof(Entry))
        own = arena_.copy<Entry>(entries_);
      return handlers_.record(entries_);
    }
    std::size_t slot = 0;
    for (Entry& entry : own.last(segment.shape->columns.size())) set_value(entry, cell_at(slot++));
    handlers_.record(own);
  }

  void deliver_run(const Run& run) {
    list_entries(
        run.globals.shape != nullptr ? *run.globals.shape : Shape(),
        [&](std::size_t slot) { return run.globals.cells[slot]; }, entries_);
    handlers_.run_end(run.file.text(), entries_);
  }

  const ReadHandlers& handlers_;
  std::vector<std::uint32_t> segment_of_;  ///< by row
  std::vector<std::uint32_t> delivered_;   ///< by segment
  std::vector<Entry> entries_;
  IdTable<std::span<Entry>> kept_;  ///< by shape
  Arena arena_;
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
  // A thread reads one chunk ahead; but not of a pipe, for which an exception would have to wait.
  constexpr std::uint64_t worth_a_thread = 2 << 20;
  const std::launch launch = input.size >= worth_a_thread
                                 ? std::launch::async | std::launch::deferred
                                 : std::launch::deferred;
  std::array<BatchReader::Loaded, 2> loaded;
  bool has_more = reader.next(loaded[0]);
  for (std::size_t turn = 0; has_more; turn = 1 - turn) {
    std::future<bool> next = std::async(launch, [&] { return reader.next(loaded.at(1 - turn)); });
    deliverer.deliver(loaded.at(turn).batch);
    has_more = next.get();
  }
}

}  // namespace caliq

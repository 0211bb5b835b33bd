#include <algorithm>
#include <caliq/format.hpp>

#include "format/encodings.hpp"
#include "format/reader.hpp"

namespace caliq {
namespace {

Datum to_datum(Value value) {
  switch (value.type) {
    case Type::none: return {};
    case Type::int64: return static_cast<std::int64_t>(value.cell);
    case Type::uint64:
    case Type::address: return value.cell;
    case Type::real: return value.real();
    case Type::boolean: return value.cell != 0;
    case Type::type: return name_of(static_cast<Type>(value.cell));
    default: return value.text();
  }
}

Entry to_entry(const Attribute& attribute, Value value) {
  return {attribute.name.text(), to_datum(value),        attribute.properties,
          attribute.type,        attribute.alias.text(), attribute.unit.text()};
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

void deliver(Batch& batch, const ReadHandlers& handlers) {
  batch.load_rows();
  std::vector<std::pair<const Segment*, std::uint32_t>> by_row(batch.row_count);
  for (const Segment& segment : batch.segments) {
    for (std::uint32_t index = 0; index < segment.size; ++index)
      by_row[segment.rows[index]] = {&segment, index};
  }
  std::vector<Entry> entries;
  // A segment with many records keeps its entries, and only their values change.
  constexpr std::size_t many_records = 4;
  constexpr std::size_t most_kept_entries = 1 << 16;
  std::vector<std::vector<Entry>> kept(batch.segments.size());
  std::size_t kept_entries = 0;
  std::uint32_t row = 0;
  for (const RunSpan& span : batch.runs) {
    for (; handlers.record && row < span.end_row; ++row) {
      const Segment& segment = *by_row[row].first;
      const auto cell_at = [&](std::size_t slot) {
        return segment.columns[slot][by_row[row].second];
      };
      std::vector<Entry>& own = kept[&segment - batch.segments.data()];
      if (own.empty()) {
        list_entries(*segment.shape, cell_at, entries);
        handlers.record(entries);
        if (segment.size >= many_records && kept_entries < most_kept_entries)
          kept_entries += (own = entries).size();
        continue;
      }
      const std::span values = std::span(own).last(segment.shape->columns.size());
      for (std::size_t slot = 0; slot < values.size(); ++slot)
        values[slot].value = to_datum({values[slot].type, cell_at(slot)});
      handlers.record(own);
    }
    if (!span.ends || !handlers.run_end) continue;
    const Record globals = span.run.globals;
    list_entries(
        globals.shape != nullptr ? *globals.shape : Shape(),
        [&](std::size_t slot) { return globals.cells[slot]; }, entries);
    handlers.run_end(span.run.file.text(), entries);
  }
  for (const std::string& warning : batch.warnings) {
    if (!handlers.warning) throw Error(warning);
    handlers.warning(warning);
  }
}

}  // namespace

void read_file(const std::string& path, const ReadHandlers& handlers) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = static_cast<bool>(handlers.record);
  request.runs = true;
  Demand demand(request, nullptr);
  Batch batch;
  auto reader = open_reader(describe_input(path), catalog, request);
  while (auto chunk = reader->next()) {
    batch.clear();
    chunk->scan(batch, nullptr);
    {
      Catalog::Editor editor = catalog.edit();
      chunk->bind(batch, editor);
    }
    chunk->decode(batch, demand);
    deliver(batch, handlers);
    if (std::unique_ptr<Reader> rest = chunk->may_hand_over() ? chunk->successor() : nullptr) {
      chunk.reset();  // before its reader
      reader = std::move(rest);
    }
  }
}

}  // namespace caliq

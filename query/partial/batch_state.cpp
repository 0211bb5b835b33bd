#include "query/partial/batch_state.hpp"

#include <cstring>

namespace caliq {
namespace {

template <class Word>
const Word* load_array(StateReader& in, Arena& arena) {
  const std::string_view bytes = in.text();
  Word* words = arena.allocate<Word>(bytes.size() / sizeof(Word));
  std::memcpy(words, bytes.data(), bytes.size() / sizeof(Word) * sizeof(Word));
  return words;
}

void save_column(StateWriter& out, Type type, std::span<const Cell> cells) {
  if (!is_text(type)) return out.put_array(cells);
  for (const Cell cell : cells) out(text_of(cell));
}

const Cell* load_column(StateReader& in, Type type, std::size_t size, Arena& arena) {
  if (!is_text(type)) return load_array<Cell>(in, arena);
  Cell* cells = arena.allocate<Cell>(size);
  for (Cell& cell : std::span(cells, size)) cell = store_text(arena, in.text());
  return cells;
}

}  // namespace

void save_batch(StateWriter& out, const Batch& batch) {
  out(batch.row_count, batch.rows_before, batch.runs_before, batch.runs.size());
  for (const RunSpan& span : batch.runs) out(span.run, span.end_row, span.ends, span.inherited);
  out(batch.segments.size());
  for (const Segment& segment : batch.segments) {
    out(segment.shape, segment.size, segment.run, segment.inherited);
    out.put_array(std::span(segment.rows, segment.size));
    for (std::size_t slot = 0; slot < segment.shape->columns.size(); ++slot) {
      const Cell* cells = segment.columns[slot];
      out(cells != nullptr);
      if (cells != nullptr)
        save_column(out, segment.shape->columns[slot]->type, {cells, segment.size});
    }
  }
}

void load_batch(StateReader& in, Batch& batch) {
  in(batch.row_count, batch.rows_before, batch.runs_before);
  batch.rows_before += in.before().rows;
  batch.runs_before += in.before().runs;
  batch.runs.resize(in.number());
  for (RunSpan& span : batch.runs) in(span.run, span.end_row, span.ends, span.inherited);
  batch.segments.resize(in.number());
  for (Segment& segment : batch.segments) {
    in(segment.shape, segment.size, segment.run, segment.inherited);
    segment.rows = load_array<std::uint32_t>(in, batch.arena);
    segment.first_row = segment.rows[0];
    const auto attributes = segment.shape->columns;
    auto* columns = batch.arena.filled<const Cell*>(attributes.size(), nullptr);
    for (std::size_t slot = 0; slot < attributes.size(); ++slot) {
      if (in.next<bool>())
        columns[slot] = load_column(in, attributes[slot]->type, segment.size, batch.arena);
    }
    segment.columns = columns;
  }
}

}  // namespace caliq

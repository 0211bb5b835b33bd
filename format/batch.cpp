#include "format/batch.hpp"

#include <algorithm>

#include "format/segments.hpp"

namespace caliq {
namespace {

Segment slice(Arena& arena, Segment segment, std::uint32_t begin, std::uint32_t end) {
  const std::size_t width = segment.shape->columns.size();
  auto* columns = arena.allocate<const Cell*>(width);
  for (std::size_t slot = 0; slot < width; ++slot) {
    columns[slot] = segment.columns[slot] != nullptr ? segment.columns[slot] + begin : nullptr;
  }
  segment.columns = columns;
  segment.rows += begin;
  segment.first_row = segment.rows[0];
  segment.size = end - begin;
  return segment;
}

template <class T>
const T* gather(Arena& arena, const T* items, std::span<const std::uint32_t> kept) {
  if (items == nullptr) return nullptr;
  T* result = arena.allocate<T>(kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i) result[i] = items[kept[i]];
  return result;
}

}  // namespace

void Batch::add_span(const RunSpan& span) {
  if (!runs.empty() && !runs.back().ends) runs.pop_back();
  runs.push_back(span);
}

void Batch::load_rows() {
  for (const auto& load : row_loaders) load();
  row_loaders.clear();
}

void Batch::clear() {
  arena.reset();
  segments.clear();
  runs.clear();
  row_count = 0;
  definitions.clear();
  storage.clear();
  warnings.clear();
  row_loaders.clear();
}

Segment gather_records(Batch& batch, Segment segment, std::span<const std::uint32_t> indexes) {
  const std::size_t width = segment.shape->columns.size();
  auto* columns = batch.arena.allocate<const Cell*>(width);
  for (std::size_t slot = 0; slot < width; ++slot) {
    columns[slot] = gather(batch.arena, segment.columns[slot], indexes);
  }
  batch.load_rows();
  segment.columns = columns;
  segment.rows = gather(batch.arena, segment.rows, indexes);
  segment.first_row = segment.rows[0];
  segment.size = static_cast<std::uint32_t>(indexes.size());
  return segment;
}

Segment select_records(Batch& batch, const Segment& segment, const std::uint8_t* marks,
                       bool wanted) {
  Segment result = segment;
  const auto unmarked = static_cast<std::uint32_t>(std::count(marks, marks + segment.size, 0));
  result.size = wanted ? segment.size - unmarked : unmarked;
  if (result.size == 0 || result.size == segment.size) return result;

  auto* positions = batch.arena.allocate<std::uint32_t>(result.size + 1);
  for (std::uint32_t i = 0, count = 0; i < segment.size; ++i) {
    positions[count] = i;
    count += static_cast<std::uint32_t>((marks[i] != 0) == wanted);
  }
  return gather_records(batch, segment, {positions, result.size});
}

std::optional<const Node*> common_inheritance(std::span<const RunSpan> runs) {
  const Node* first = runs.empty() ? nullptr : runs.front().inherited;
  const bool agree =
      std::ranges::all_of(runs, [&](const RunSpan& run) { return run.inherited == first; });
  return agree ? std::optional(first) : std::nullopt;
}

void split_by_run(Batch& batch) {
  if (batch.runs.size() == 1) {
    for (Segment& segment : batch.segments) {
      segment.run = 0;
      segment.inherited = batch.runs.front().inherited;
    }
    return;
  }
  const auto run_of = [&](std::uint32_t row) {
    const auto span = std::ranges::partition_point(
        batch.runs, [row](const RunSpan& s) { return s.end_row <= row; });
    return static_cast<std::uint32_t>(span - batch.runs.begin());
  };
  batch.load_rows();
  std::vector<Segment> pieces;
  pieces.reserve(batch.segments.size());
  for (const Segment& segment : batch.segments) {
    for (std::uint32_t begin = 0, end = 0; begin < segment.size; begin = end) {
      const std::uint32_t run = run_of(begin == 0 ? segment.first_row : segment.rows[begin]);
      const RunSpan& span = batch.runs[run];
      const std::uint32_t* rows = segment.rows;
      end = span.end_row == batch.row_count
                ? segment.size
                : static_cast<std::uint32_t>(
                      std::lower_bound(rows + begin, rows + segment.size, span.end_row) - rows);
      const bool whole = end - begin == segment.size;
      pieces.push_back(whole ? segment : slice(batch.arena, segment, begin, end));
      pieces.back().run = run;
      pieces.back().inherited = span.inherited;
    }
  }
  batch.segments.swap(pieces);
}

void append_records(Batch& batch, std::span<const Record> records) {
  add_segments(batch, records, batch.row_count);
  batch.row_count += static_cast<std::uint32_t>(records.size());
}

}  // namespace caliq

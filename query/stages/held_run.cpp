#include "query/stages/held_run.hpp"

#include <algorithm>

namespace caliq {
namespace {

void move_rows(Segment& segment, std::uint32_t shift, Arena& arena) {
  auto* rows = arena.allocate<std::uint32_t>(segment.size);
  for (std::uint32_t i = 0; i < segment.size; ++i) rows[i] = segment.rows[i] + shift;
  segment.rows = rows;
  segment.first_row += shift;
}

void copy_cells(Segment& segment, Arena& arena) {
  const std::span<const Cell*> columns =
      arena.copy<const Cell*>({segment.columns, segment.shape->columns.size()});
  for (std::size_t slot = 0; slot < columns.size(); ++slot) {
    if (columns[slot] == nullptr) continue;
    const std::span<Cell> cells = arena.copy<Cell>({columns[slot], segment.size});
    if (is_text(segment.shape->columns[slot]->type)) {
      for (Cell& cell : cells) cell = store_text(arena, text_of(cell));
    }
    columns[slot] = cells.data();
  }
  segment.columns = columns.data();
}

}  // namespace

void HeldRun::exchange(Batch& batch, const std::function<bool(const Segment&)>& needs_run,
                       Arena& released) {
  if (batch.runs.empty()) return;
  if (rows_ > 0) {
    split_by_run(batch);
    if (!batch.runs.front().ends) return hold_last_run(batch);
    release_into(batch);
    std::swap(arena_, released);
    arena_.reset();
  }
  const auto is_in_open_run = [&](const Segment& segment) {
    return needs_run(segment) && !batch.runs[segment.run].ends;
  };
  if (std::ranges::any_of(batch.segments, is_in_open_run)) hold_last_run(batch);
}

void HeldRun::hold_last_run(Batch& batch) {
  batch.load_rows();
  const auto last = static_cast<std::uint32_t>(batch.runs.size() - 1);
  batch.runs.pop_back();
  const std::uint32_t first_row = batch.runs.empty() ? 0 : batch.runs.back().end_row;
  std::erase_if(batch.segments, [&](Segment segment) {
    if (segment.run != last) return false;
    move_rows(segment, rows_ - first_row, arena_);
    copy_cells(segment, arena_);
    segment.run = 0;
    segments_.push_back(segment);
    return true;
  });
  rows_ += std::exchange(batch.row_count, first_row) - first_row;
}

void HeldRun::release_into(Batch& batch) {
  batch.load_rows();
  for (Segment& segment : batch.segments) move_rows(segment, rows_, batch.arena);
  for (RunSpan& span : batch.runs) span.end_row += rows_;
  batch.segments.insert(batch.segments.begin(), segments_.begin(), segments_.end());
  batch.rows_before -= rows_;
  batch.row_count += std::exchange(rows_, 0);
  segments_.clear();
}

}  // namespace caliq

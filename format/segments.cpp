#include "format/segments.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace caliq {

void add_segments(Batch& batch, std::span<const Record> records, std::uint32_t first_row) {
  const std::size_t first_segment = batch.segments.size();
  auto* segment_of = batch.arena.allocate<std::uint32_t>(records.size());
  boost::unordered_flat_map<const Shape*, std::uint32_t> by_shape;
  by_shape.reserve(std::min<std::size_t>(records.size(), 512));
  for (std::uint32_t index = 0, segment = 0; index < records.size(); ++index) {
    const Shape* shape = records[index].shape;
    if (index == 0 || shape != records[index - 1].shape) {
      segment = by_shape.try_emplace(shape, batch.segments.size()).first->second;
      if (segment == batch.segments.size())
        batch.segments.push_back({.shape = shape, .first_row = first_row + index});
    }
    ++batch.segments[segment_of[index] = segment].size;
  }

  const std::span<Segment> segments = std::span(batch.segments).subspan(first_segment);
  auto* ends = batch.arena.allocate<std::uint32_t*>(segments.size());
  for (std::size_t i = 0; i < segments.size(); ++i)
    segments[i].rows = ends[i] = batch.arena.allocate<std::uint32_t>(segments[i].size);
  for (std::uint32_t index = 0; index < records.size(); ++index)
    *ends[segment_of[index] - first_segment]++ = first_row + index;
  for (Segment& segment : segments) {
    auto* columns = batch.arena.allocate<const Cell*>(segment.shape->columns.size());
    for (std::size_t slot = 0; slot < segment.shape->columns.size(); ++slot) {
      Cell* cells = batch.arena.allocate<Cell>(segment.size);
      for (std::uint32_t i = 0; i < segment.size; ++i)
        cells[i] = records[segment.rows[i] - first_row].cells[slot];
      columns[slot] = cells;
    }
    segment.columns = columns;
  }
}

}  // namespace caliq

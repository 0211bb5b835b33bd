#include "format/compact/integers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "format/support/hot_loop.hpp"

namespace caliq::compact {
namespace {

using Previous = Prediction::Previous;

constexpr std::uint8_t has_source = 4;

/// Calls `visit` with the position of each value of a column, in the order of the records.
template <class Visit>
void in_record_order(const Layout& layout, const Layout::Column& column, Sequence sequence,
                     const Visit& visit) {
  constexpr std::uint32_t absent = ~0U;
  std::vector<std::uint32_t> next(layout.shapes.size(), absent);
  for (const Layout::Part& part : column.parts) next[part.shape] = part.offset;
  for (const std::uint32_t shape : sequence) {
    if (next[shape] != absent) visit(next[shape]++);
  }
}

/// Combines each value with the source's in the same record, where that has one.
template <class Combine>
void apply_source(Cell* values, const Layout::Column& column, const Stream& source,
                  const Layout& layout, const Combine& combine) {
  const std::vector<Layout::Part>& others = source.column->parts;
  auto other = others.begin();
  for (const Layout::Part& part : column.parts) {
    if (other != others.end() && other->shape < part.shape && ++other != others.end() &&
        other->shape < part.shape) {
      other = std::partition_point(other, others.end(),
                                   [&](const Layout::Part& p) { return p.shape < part.shape; });
    }
    if (other == others.end() || other->shape != part.shape) continue;
    Cell* own = values + part.offset;
    std::transform(own, own + layout.shapes[part.shape].size, source.values.data() + other->offset,
                   own, combine);
  }
}

/// Gives the base, and all bits that are set in any residual.
CALIQ_HOT_LOOP std::pair<Cell, Cell> make_residuals(const Stream& stream,
                                                    const Prediction& prediction,
                                                    const Stream* source, const Layout& layout,
                                                    Sequence sequence, Cell* residuals) {
  const std::size_t size = stream.values.size();
  const Cell* const values = stream.values.data();
  Cell bits = 0;
  if (prediction.is_none()) {
    if (is_constant(stream.values)) return {size > 0 ? values[0] : 0, 0};
    auto lowest = std::numeric_limits<std::int64_t>::max();
    for (std::size_t i = 0; i < size; ++i)
      lowest = std::min(lowest, static_cast<std::int64_t>(values[i]));
    for (std::size_t i = 0; i < size; ++i)
      bits |= residuals[i] = values[i] - static_cast<Cell>(lowest);
    return {static_cast<Cell>(lowest), bits};
  }
  if (prediction.previous == Previous::record) {
    Cell previous = 0;
    in_record_order(layout, *stream.column, sequence, [&](std::uint32_t at) {
      residuals[at] = values[at] - std::exchange(previous, values[at]);
    });
  } else if (prediction.previous == Previous::stored) {
    std::adjacent_difference(values, values + size, residuals);
  } else {
    std::copy_n(values, size, residuals);
  }
  if (source != nullptr) apply_source(residuals, *stream.column, *source, layout, std::minus());
  // The first value is first in either order, since shapes are in order of appearance.
  const Cell base =
      prediction.previous != Previous::none && size > 0 ? std::exchange(residuals[0], 0) : 0;
  for (std::size_t i = 0; i < size; ++i) bits |= residuals[i] = zigzag(residuals[i]);
  return {base, bits};
}

CALIQ_HOT_LOOP void split_planes(const Cell* __restrict residuals, std::size_t size,
                                 std::size_t planes, char* __restrict out) {
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t i = 0; i < size; ++i)
      out[plane * size + i] = static_cast<char>(residuals[i] >> (8 * plane));
  }
}

template <std::size_t Planes>
void join(const std::uint8_t* __restrict bytes, std::size_t size, Cell base,
          Cell* __restrict values) {
  // Narrow lanes while they suffice, so that a vector instruction does more of them.
  using Lane = std::conditional_t<(Planes <= 2), std::uint16_t,
                                  std::conditional_t<(Planes <= 4), std::uint32_t, Cell>>;
  for (std::size_t i = 0; i < size; ++i) {
    Lane value = 0;
    for (std::size_t plane = Planes; plane-- > 0;)
      value = static_cast<Lane>(value << 8 | bytes[plane * size + i]);
    values[i] = base + value;
  }
}

CALIQ_HOT_LOOP void join_planes(std::string_view content, std::size_t planes, Cell base,
                                std::span<Cell> values) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(content.data());
  [&]<std::size_t... Count>(std::index_sequence<Count...>) {
    ((planes == Count ? join<Count>(bytes, values.size(), base, values.data()) : void()), ...);
  }(std::make_index_sequence<sizeof(Cell) + 1>());
}

/// Gives the largest.
CALIQ_HOT_LOOP std::uint32_t join_indexes(std::string_view content, std::size_t planes,
                                          std::span<std::uint32_t> indexes) {
  const auto* __restrict bytes = reinterpret_cast<const std::uint8_t*>(content.data());
  std::uint32_t* __restrict out = indexes.data();
  const std::size_t size = indexes.size();
  std::fill_n(out, size, 0);
  std::uint32_t largest = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t index = out[i] | std::uint32_t{bytes[plane * size + i]} << (8 * plane);
      out[i] = index;
      largest = index > largest ? index : largest;
    }
  }
  return largest;
}

}  // namespace

StreamHeader StreamHeader::parse(WireReader& head, std::uint32_t size, std::uint64_t& body_offset) {
  StreamHeader header;
  const auto byte = head.fixed<std::uint8_t>();
  header.planes = byte >> 4;
  header.prediction.previous = static_cast<Previous>(byte & 3);
  if (header.planes > sizeof(Cell) || header.prediction.previous > Previous::record ||
      (byte & 8) != 0)
    malformed("an encoding is unknown");
  if ((byte & has_source) != 0) header.prediction.source = head.at_most(2 * most_cells, "a source");
  header.base = unzigzag(head.varint());
  if (header.planes > 0) header.section = Section::parse(head, body_offset);
  if (header.section.size != std::uint64_t{size} * header.planes)
    malformed("a column has the wrong size");
  return header;
}

void put_stream(SectionWriter& out, const Stream& stream, const Prediction& prediction,
                const Stream* source, const Layout& layout, Sequence sequence, Cell* scratch,
                Buffer& planes) {
  const auto [base, bits] = make_residuals(stream, prediction, source, layout, sequence, scratch);
  const std::size_t count = (static_cast<std::size_t>(std::bit_width(bits)) + 7) / 8;
  out.head.append(static_cast<char>(count << 4 | (prediction.source ? has_source : 0) |
                                    static_cast<std::size_t>(prediction.previous)));
  if (prediction.source) put_varint(out.head, *prediction.source);
  put_varint(out.head, zigzag(base));
  if (count == 0) return;
  const std::size_t size = stream.values.size();
  planes.clear();
  char* bytes = planes.room(count * size);
  split_planes(scratch, size, count, bytes);
  out.add({bytes, count * size}, count);
}

void read_stream(const StreamHeader& header, std::string_view planes, const Stream& stream,
                 const Stream* source, const Layout& layout, Sequence sequence) {
  const Prediction& prediction = header.prediction;
  const std::span<Cell> values = stream.values;
  join_planes(planes, header.planes, prediction.is_none() ? header.base : 0, values);
  if (prediction.is_none()) return;
  for (Cell& value : values) value = unzigzag(value);
  if (source != nullptr) apply_source(values.data(), *stream.column, *source, layout, std::plus());
  Cell previous = header.base;
  if (prediction.previous == Previous::stored) {
    for (Cell& value : values) value = previous += value;
  } else if (prediction.previous == Previous::record) {
    in_record_order(layout, *stream.column, sequence,
                    [&](std::uint32_t at) { values[at] = previous += values[at]; });
  }
}

void read_indexes(const StreamHeader& header, std::string_view planes, std::size_t limit,
                  std::span<std::uint32_t> indexes) {
  if (header.base != 0 || header.planes >= sizeof(std::uint32_t) ||
      join_indexes(planes, header.planes, indexes) >= limit)
    malformed("an index is out of range");
}

}  // namespace caliq::compact

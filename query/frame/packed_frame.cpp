#include "query/frame/packed_frame.hpp"

#include <algorithm>

#include "query/exec/stage.hpp"

namespace caliq {
namespace {

template <class IsSet>
ZeroedMemory make_bitmap(std::size_t rows, const IsSet is_set) {
  ZeroedMemory bits(bitmap_bytes(rows));
  std::uint8_t* bytes = bits.as<std::uint8_t>().data();
  for (std::size_t byte = 0; byte < rows / 8; ++byte) {
    unsigned eight = 0;
#pragma GCC unroll 8
    for (unsigned bit = 0; bit < 8; ++bit) eight |= unsigned{is_set(byte * 8 + bit)} << bit;
    bytes[byte] = static_cast<std::uint8_t>(eight);
  }
  for (std::size_t row = rows / 8 * 8; row < rows; ++row)
    bytes[row / 8] |= static_cast<std::uint8_t>(unsigned{is_set(row)} << row % 8);
  return bits;
}

/// A `To` for each row. Where values are rare, most of its pages are never touched.
template <class To, class From>
ZeroedMemory spread_cells(const PackedColumn& packed, const FrameColumn& column,
                          std::span<const std::uint32_t> layouts) {
  ZeroedMemory memory(layouts.size() * sizeof(To));
  To* __restrict out = memory.as<To>().data();
  const auto fill = [&](auto next_value) {
    for (std::size_t first = 0; first < layouts.size(); first += 64) {
      const std::size_t end = std::min(first + 64, layouts.size());
      std::uint64_t present = column.validity_word(first);
      if (present == ~std::uint64_t{0}) {
        for (std::size_t row = first; row < end; ++row) out[row] = static_cast<To>(next_value(row));
        continue;
      }
      for (; present != 0; present &= present - 1) {
        const std::size_t row = first + std::countr_zero(present);
        out[row] = static_cast<To>(next_value(row));
      }
    }
  };
  const From* own = packed.own_cells.as<From>().data();
  const Cell* shared = packed.shared_cells.data();
  if (packed.shared_cells.empty()) {
    fill([own](std::size_t) mutable { return *own++; });
  } else if (packed.own_cells.size() == 0) {
    fill([shared, layouts](std::size_t row) { return shared[layouts[row]]; });
  } else {
    fill([&](std::size_t row) -> Cell {
      return packed.sources[layouts[row]] == PackedColumn::own ? *own++ : shared[layouts[row]];
    });
  }
  return memory;
}

}  // namespace

void PackedFrame::for_each_column(unsigned threads,
                                  const std::function<void(std::size_t)>& work) const {
  run_indexed_tasks(rows > Slicing::slice_records ? threads : 1, columns.size(),
                    [&] { return [&](std::size_t index, Turn&) { work(index); }; });
}

FrameColumn PackedFrame::unpack(const PackedColumn& packed) const {
  FrameColumn column{static_cast<const ColumnHead&>(packed), {}, {}};
  if (column.type == Type::none) return column;
  const std::vector<PackedColumn::Source>& sources = packed.sources;
  if (std::ranges::contains(sources, PackedColumn::missing)) {
    column.validity = make_bitmap(rows, [of = row_layouts().data(), in = sources.data()](auto row) {
      return in[of[row]] != PackedColumn::missing;
    });
  }
  column.values = with_unsigned(packed.own_bytes, [&]<class From>(From) {
    return column.type == Type::string
               ? spread_cells<std::int32_t, From>(packed, column, row_layouts())
               : spread_cells<Cell, From>(packed, column, row_layouts());
  });
  if (column.type == Type::boolean) {
    column.values = make_bitmap(
        rows, [cells = column.values.as<Cell>().data()](auto row) { return cells[row] != 0; });
  }
  return column;
}

Frame PackedFrame::unpack(unsigned threads) const {
  Frame frame{rows, std::vector<FrameColumn>(columns.size())};
  for_each_column(threads,
                  [&](std::size_t index) { frame.columns[index] = unpack(columns[index]); });
  return frame;
}

}  // namespace caliq

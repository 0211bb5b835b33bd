#pragma once

// A result as it is kept. Rows of one layout have the same node values and lack the same columns,
// so only immediate values are stored for each row, and no wider than they need be.

#include <functional>
#include <vector>

#include "query/frame/frame.hpp"

namespace caliq {

struct PackedColumn : ColumnHead {
  enum Source : std::uint8_t { missing, shared, own };

  std::vector<Source> sources;  ///< by layout
  /// By layout, if any has a shared value. A text is its index into the categories.
  std::vector<Cell> shared_cells;
  /// Of the rows that have their own; each is cut to `own_bytes`.
  ZeroedMemory own_cells;
  std::size_t own_bytes = sizeof(Cell);
};

struct PackedFrame {
  std::size_t rows = 0;
  ZeroedMemory layouts;  ///< a uint32 for each row
  std::vector<PackedColumn> columns;

  [[nodiscard]] std::span<const std::uint32_t> row_layouts() const {
    return layouts.as<const std::uint32_t>().first(rows);
  }

  /// Calls `work(index)` for each column, on several threads if that pays.
  void for_each_column(unsigned threads, const std::function<void(std::size_t)>& work) const;

  [[nodiscard]] FrameColumn unpack(const PackedColumn& column) const;
  [[nodiscard]] Frame unpack(unsigned threads) const;
};

/// Calls `visit` with a zero of the unsigned type that has so many bytes.
template <class Visit>
auto with_unsigned(std::size_t bytes, const Visit& visit) {
  switch (bytes) {
    case 1: return visit(std::uint8_t{0});
    case 2: return visit(std::uint16_t{0});
    case 4: return visit(std::uint32_t{0});
    default: return visit(std::uint64_t{0});
  }
}

}  // namespace caliq

#pragma once

// A frame while its rows arrive. Only immediate values are stored for each row. Node values, types
// and what is missing follow from the row's layout, and are spelled out once all rows are there.

#include <span>
#include <vector>

#include "query/frame/frame.hpp"

namespace caliq {

/// What a column holds in the rows of one layout.
struct DraftSource {
  std::uint32_t layout = 0;
  bool is_immediate = false;
  Value value;  ///< of an immediate one, just the type
};

/// Its text is interned in a catalog.
struct DraftColumn {
  std::vector<DraftSource> sources;
  ZeroedMemory cells;  ///< one for each row, if any source is immediate
};

/// Gives the column one type that holds all its values. `layouts` has the layout of each row.
FrameColumn finish_column(DraftColumn draft, std::span<const std::uint32_t> layouts,
                          std::size_t layout_count);

/// The type in a frame of values of this type.
Type frame_type(Type type);

}  // namespace caliq

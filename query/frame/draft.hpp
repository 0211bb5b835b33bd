#pragma once

// A column while its rows arrive: its values still have the types of their attributes.

#include <span>
#include <vector>

#include "format/context.hpp"
#include "query/frame/packed_frame.hpp"

namespace caliq {

/// What a column holds in the rows of one layout.
struct DraftSource {
  std::uint32_t layout = 0;
  bool is_immediate = false;
  Value value;                 ///< of an immediate one, just the type
  const Node* path = nullptr;  ///< in place of a value: a chain of valid text
};

/// Its text is interned in a catalog.
struct DraftColumn {
  std::vector<DraftSource> sources;
  ZeroedMemory cells;  ///< of the rows where it is immediate
  std::size_t count = 0;
};

/// Gives the column one type that holds all its values. `layouts` has the layout of each row.
PackedColumn finish_column(DraftColumn draft, std::span<const std::uint32_t> layouts,
                           std::size_t layout_count);

/// The same for the path. Each is spelled out once, since deep ones take much room.
PackedColumn finish_path_column(const DraftColumn& draft, std::size_t layout_count);

/// The type in a frame of values of this type.
Type frame_type(Type type);

}  // namespace caliq

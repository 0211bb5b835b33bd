#pragma once

// A frame's columns without bitmaps, as NumPy and pandas hold them.

#include <vector>

#include "query/frame/packed_frame.hpp"

namespace caliq {

struct PlainArray {
  /// A boolean is a byte, and a text an index of `code_bytes`. A missing text is -1, and a missing
  /// double NaN, as is all of a column without a type.
  ZeroedMemory values;
  ZeroedMemory is_missing;  ///< a byte for each row, of integers and booleans
};

/// The width that pandas gives the indexes into so many categories.
constexpr std::size_t code_bytes(std::size_t categories) {
  return categories < INT8_MAX ? 1 : categories < INT16_MAX ? 2 : 4;
}

std::vector<PlainArray> plain_arrays(const PackedFrame& frame, unsigned threads);

}  // namespace caliq

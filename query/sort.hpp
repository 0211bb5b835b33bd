#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/value.hpp"

namespace caliq {

struct SortColumn {
  std::vector<Value> values;  ///< one for each record
  bool is_descending = false;
};

/// The positions of `count` records, sorted by the columns, the first leading; ties keep their
/// order. A missing value, or NaN, is the smallest, unless it is to come last in either direction.
std::vector<std::uint32_t> sorted_order(std::vector<SortColumn> columns, std::size_t count,
                                        bool missing_last);

}  // namespace caliq

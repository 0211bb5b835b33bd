#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/value.hpp"

namespace caliq {

/// The first key leads. A missing value, or NaN, is the smallest, unless it comes last either way.
struct SortRules {
  std::vector<bool> is_descending;  ///< for each key
  bool missing_last = false;

  /// Of two records, by their keys.
  [[nodiscard]] std::weak_ordering compare(std::span<const Value> a,
                                           std::span<const Value> b) const;
};

/// The positions of `count` records, sorted; ties keep their order. Each key has a value for each.
std::vector<std::uint32_t> sorted_order(std::span<const std::vector<Value>> keys, std::size_t count,
                                        const SortRules& rules);

/// A total order of values: missing, NaN, numbers, text.
bool sorts_before(Value a, Value b);

}  // namespace caliq

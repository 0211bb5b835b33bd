#pragma once

// Most doubles in profiles were decimal text or scaled integers once. Their bits look random, but
// their digits are few; so a double is stored as digits and a scale wherever that is exact.

#include <span>

#include "format/value.hpp"

namespace caliq::compact {

/// The scale of a double that is stored as its bits.
inline constexpr Cell raw_bits = 23;

/// Replaces each double by its digits, or leaves its bits, and sets its scale to say which.
void split_decimals(std::span<Cell> values, std::span<Cell> scales);

/// The reverse, into `values`. Throws for a scale that is unknown.
void join_decimals(std::span<const Cell> digits, std::span<const Cell> scales, Cell* values);

}  // namespace caliq::compact

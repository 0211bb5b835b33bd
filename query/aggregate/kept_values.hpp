#pragma once

// The accumulators that must keep values, and not just a few numbers about them.

#include "query/aggregate/accumulator.hpp"

namespace caliq {

/// Keeps every number, and on disk past `memory_budget`. The first part of `finish` is the
/// percentile that its parameter names, interpolated between the two nearest values.
std::unique_ptr<Accumulator> make_percentiles(std::size_t memory_budget);

/// The first part of `finish` is the number of distinct values.
std::unique_ptr<Accumulator> make_distinct_values();

}  // namespace caliq

#pragma once

// What a comparison says beside its rows.

#include "query/gate/verdicts.hpp"

namespace caliq {

/// A note for each global whose values differ between the sides.
std::vector<std::string> differing_globals(const Side& before, const Side& after);

/// Both sides' sums of medians, which show what a renamed region hides.
std::string total_change(std::span<const RegionChange> rows);

/// How many regions regressed, and how many may have.
std::string verdict(std::span<const RegionChange> rows, double threshold);

}  // namespace caliq

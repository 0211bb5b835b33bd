#pragma once

#include "query/aggregate/groups.hpp"

namespace caliq {

/// Merges the groups whose keys differ only in how the inputs stored them: by another definition
/// of a name, as a node or as an immediate value or a global, or in another order. Afterwards each
/// name has one attribute, of a type that holds all its values, and no entry is inherited.
/// Gives the groups that are left, in order of first appearance.
std::vector<std::uint32_t> unify_keys(const Job& job, Catalog::Editor& editor,
                                      const AggregationPlan& plan, Groups& groups);

/// The indexes of the groups, in order of their first records.
std::vector<std::uint32_t> by_position(const Accumulator& positions, std::uint32_t count);

}  // namespace caliq

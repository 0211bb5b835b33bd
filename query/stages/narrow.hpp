#pragma once

#include <vector>

#include "query/exec/stage.hpp"

namespace caliq {

/// Leaves records with what a subquery selects, for the query around it.
struct NarrowPlan {
  bool keeps_all = false;  ///< but the excluded
  bool keeps_path = false;
  std::vector<Name> kept;
  std::vector<Name> excluded;
  /// Given with AS. Each is now an attribute, which replaces the one that has it as its alias.
  std::vector<Name> aliases = {};
};

std::unique_ptr<Stage> make_stage(const Job& job, const NarrowPlan& plan, Stage& next);

}  // namespace caliq

#pragma once

#include <optional>
#include <string>

#include "query/exec/stage.hpp"

namespace caliq {

/// UNDER and DEPTH, which change the paths of records.
struct RerootPlan {
  /// Only records inside this region are kept, and their paths start at its outermost visit. It
  /// may be several levels, joined by "/".
  std::optional<std::string> under;
  std::optional<std::size_t> depth;  ///< levels below these are cut off
};

std::unique_ptr<Stage> make_stage(const Job& job, const RerootPlan& plan, Stage& next);

}  // namespace caliq

#pragma once

#include <vector>

#include "query/aggregate/aggregation.hpp"
#include "query/present/presentation.hpp"

namespace caliq {

/// Turns the values of one key of an aggregated result into columns.
struct PivotPlan {
  Name pivot;
  GroupKeys others;
  std::vector<Shown> values;  ///< each gets a column for each value of the pivot
  /// Those columns are known only at the end, and are then added to what this shows.
  std::shared_ptr<PresentationPlan> presentation;
};

std::unique_ptr<Stage> make_stage(const Job& job, const PivotPlan& plan, Stage& next);

}  // namespace caliq

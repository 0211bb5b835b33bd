#pragma once

#include <string>
#include <vector>

#include "query/gate/jobs.hpp"
#include "query/query.hpp"

namespace caliq {

/// A metric by region and job, for one side of a comparison.
struct Side {
  struct Region {
    const Node* path;
    std::vector<double> values;  ///< of the jobs that have it
  };

  std::vector<Run> runs;
  std::vector<MeasuredJob> jobs;  ///< that have any value
  std::vector<double> totals;     ///< for each of those
  std::vector<Region> regions;    ///< in order of first appearance
};

/// The records that a side is made of.
calql::Query side_query(calql::Query query, const std::string& metric);

/// Applies the query's LET, WHERE, UNDER and DEPTH, and sums `metric` by job and path. Paths with
/// the same labels are the same node, whatever their attributes. Throws an Error if there is no
/// run, or if one has no value and nothing was filtered out.
Side measure_side(const Job& job, calql::Query query, const std::string& metric,
                  std::vector<Input> inputs, const ReadOptions& options);

}  // namespace caliq

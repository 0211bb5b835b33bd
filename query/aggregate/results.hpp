#pragma once

#include <vector>

#include "query/aggregate/groups.hpp"

namespace caliq {

struct Results {
  Arena cells;
  std::vector<Record> records;
};

/// A record for each group, in order of first appearance: its keys, then the results that it has.
/// Inclusive values are rolled up here, once for each group and not for each record.
Results make_results(Catalog& catalog, const AggregationPlan& plan, Groups groups);

}  // namespace caliq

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
Results make_results(const Job& job, const AggregationPlan& plan, Groups groups);

/// Makes the record of a group from its key and its results.
class RecordBuilder {
 public:
  void start(std::span<const std::uint64_t> key);
  void add(const Attribute& attribute, Cell cell);
  Record finish(Catalog::Editor& editor, Arena& arena);

 private:
  Key key_;
  const Shape* shape_ = nullptr;  ///< of the record before
  std::vector<const Node*> refs_;
  std::vector<const Attribute*> attributes_;
  std::vector<Cell> cells_;
};

}  // namespace caliq

#pragma once

#include <vector>

#include "query/aggregate/groups.hpp"

namespace caliq {

/// A record for each group, in order of first appearance: its keys, then the results that it has.
/// Inclusive values are rolled up here, once for each group and not for each record.
class Results {
 public:
  Results(const Job& job, const AggregationPlan& plan, Groups groups);

  [[nodiscard]] std::size_t size() const { return order_.size(); }

  /// See MakeRecords.
  std::span<const Record> records(std::size_t begin, std::size_t count, Arena& arena) const;

  /// One result for every group.
  struct Values {
    GrowingArray<Value> values;
    const Attribute* attribute = nullptr;
  };

 private:
  Catalog& catalog_;
  Groups groups_;
  std::vector<std::uint32_t> order_;
  std::vector<Values> columns_;
};

/// Makes the record of a group from its key and its results.
class RecordBuilder {
 public:
  void start(std::span<const std::uint64_t> key);
  void add(const Attribute& attribute, Cell cell);
  Record finish(Catalog::Editor& editor, Arena& arena);

  /// The same if it has the shape of the record before, which takes no editor; else no shape.
  Record finish_as_before(Arena& arena) const;

 private:
  Key key_;
  const Shape* shape_ = nullptr;  ///< of the record before
  std::vector<const Node*> refs_;
  std::vector<const Attribute*> attributes_;
  std::vector<Cell> cells_;
};

}  // namespace caliq

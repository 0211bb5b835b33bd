#pragma once

#include <vector>

#include "query/aggregate/aggregates.hpp"
#include "query/exec/stage.hpp"
#include "query/stages/transform.hpp"

namespace caliq {

/// What records are grouped by.
struct GroupKeys {
  std::vector<Name> names;
  bool path = false;
  bool all_nodes = false;

  /// A name also stands for every attribute that has it as metadata.
  [[nodiscard]] bool names_attribute(const Attribute& attribute) const;

  [[nodiscard]] bool includes_node(const Attribute& attribute) const {
    return all_nodes || (path && attribute.is(property::nested)) || names_attribute(attribute);
  }
};

/// Where a measure may find its operands in a record.
struct MeasureSource {
  enum class Kind : std::uint8_t { raw, partial, inclusive_partial };

  Kind kind = Kind::raw;
  std::vector<Name> names;  ///< all must be present; none for counting records
};

/// One accumulator's work. Aggregates that need the same one share it.
struct Measure {
  const Quantity* quantity = nullptr;
  Name operand;
  bool is_inclusive = false;
  std::vector<MeasureSource> sources;  ///< the first that a record has is used
  Name companion = {};                 ///< a second operand, for a state that takes one
};

/// An attribute of the result: an aggregate's value, or a part of a measure as its helper.
struct ResultColumn {
  Name name;
  Labels labels;
  std::uint32_t properties = 0;
  const Aggregate* aggregate = nullptr;  ///< null for a helper
  std::vector<std::size_t> measures;
  std::size_t part = 0;
  double factor = 1;
};

struct AggregationPlan {
  GroupKeys keys;
  std::vector<Measure> measures;
  std::vector<ResultColumn> results;
  bool tallies_runs = false;  ///< the next stage wants the globals that the runs have in common
  Name run_number = {};       ///< the key that numbers the runs, if any
};

/// A stage that aggregates all batches, then sends a record for each group to the next, in order of
/// first appearance. It refers to its arguments.
std::unique_ptr<Stage> make_stage(const Job& job, const AggregationPlan& plan, Stage& next);

}  // namespace caliq

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calql/ast.hpp"
#include "query/aggregate/aggregation.hpp"
#include "query/presentation.hpp"
#include "query/transform.hpp"

namespace caliq {

/// A name that some input should have. Whether one does is known only at the end.
struct Expectation {
  std::string name;
  std::vector<Name> any_of;
  std::optional<std::string> compared_with = {};  ///< a literal that is not a number
};

/// A query with every name, literal and function resolved.
struct Plan {
  ReadRequest request;
  TransformPlan transform;
  std::optional<AggregationPlan> aggregation;
  PresentationPlan presentation;
  std::vector<Expectation> expectations;
};

/// Where the output goes, which chooses the format if the query does not.
struct Destination {
  std::string path;
  bool is_terminal = false;
};

/// Throws an Error that points at the mistake in the query.
Plan bind(const calql::Query& query, Catalog& catalog, const Destination& destination);

/// Warns of each expectation that the inputs have not met.
void check_expectations(const Job& job, const Plan& plan);

}  // namespace caliq

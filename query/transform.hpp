#pragma once

#include <string>
#include <vector>

#include "query/exec/stage.hpp"
#include "query/filter.hpp"
#include "query/functions.hpp"

namespace caliq {

/// How an attribute that the query creates is labelled, from AS and UNIT.
struct Labels {
  std::string alias;
  std::string unit;
};

/// One LET definition.
struct Assignment {
  Name name = {};
  Labels labels = {};
  const Function* function = nullptr;
  std::vector<Name> operands = {};
  Value number = {};
  Test condition = {};
};

/// What is done to each record on its own: LET, then WHERE.
struct TransformPlan {
  std::vector<Assignment> assignments;
  Test filter;
};

/// A stage that applies the plan to each batch and passes it on. It refers to its arguments.
std::unique_ptr<Stage> make_transform(const Job& job, const TransformPlan& plan, Stage& next);

}  // namespace caliq

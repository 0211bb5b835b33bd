#pragma once

#include <vector>

#include "query/exec/stage.hpp"
#include "query/expression/filter.hpp"
#include "query/expression/functions.hpp"
#include "query/stages/column_adder.hpp"

namespace caliq {

struct Operand {
  enum class Kind : std::uint8_t {
    innermost,   ///< of the name; of the path if there is none
    all_levels,  ///< likewise, but joined by "/" if there are several
    constant,
    run_number,
  };

  Kind kind = Kind::innermost;
  Name name = {};
  Value constant = {};
};

/// One LET definition, or one step of an expression.
struct Assignment {
  Name name = {};
  Labels labels = {};
  const Function* function = nullptr;
  std::vector<Operand> operands = {};
  Value number = {};
  Test condition = {};
};

/// What is done to each record on its own: assignments, then a filter.
struct TransformPlan {
  std::vector<Assignment> assignments;
  Test filter;

  [[nodiscard]] bool empty() const { return assignments.empty() && filter.is_always_true(); }
};

/// A stage that applies the plan to each batch and passes it on. It refers to its arguments.
std::unique_ptr<Stage> make_stage(const Job& job, const TransformPlan& plan, Stage& next);

}  // namespace caliq

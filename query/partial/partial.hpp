#pragma once

// A query in several processes. Each takes a stretch of the inputs as far as the first step that
// needs all of them, and writes a partial result: the states of the aggregates, or where there are
// none, the records that are left. Joined in the order of their inputs, and grouped in any way,
// partial results give what one process gives, warnings included.

#include <functional>
#include <vector>

#include "query/bind/plan.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {

/// What one process has of a query's input, in order.
struct Supply {
  /// Sends its own records to a stage, as `read_inputs` does.
  using Records = std::function<InputExtent(const Job& job, Stage& first)>;

  Records records = {};
  std::vector<PartialSource> partials = {};
};

/// A query and its plan. All processes must bind it for the same Destination.
struct BoundQuery {
  const calql::Query& query;
  const Plan& plan;

  /// If not, a partial result grows with its inputs.
  [[nodiscard]] bool shrinks_to_states() const;

  /// Whether a LIMIT may end it before all inputs have been read.
  [[nodiscard]] bool may_stop_early() const;
};

/// Warnings go into it, and not to the job. Throws an Error, as for the result of another query.
void write_partial(const Job& job, BoundQuery bound, const Supply& supply, Output& output);

/// Runs the rest of the plan, into `last`.
void finish_partials(
    const Job& job, BoundQuery bound, const Supply& supply, Stage& last,
    const std::function<void()>& before_finish = [] {});

}  // namespace caliq

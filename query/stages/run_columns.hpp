#pragma once

// `SELECT globals()`: a column for each global that differs among the runs of the result. Which do
// is known only at the end. So records are grouped by their run's number, and the globals are
// joined to the groups afterwards.

#include <memory>
#include <mutex>
#include <vector>

#include "query/present/presentation.hpp"

namespace caliq {

struct RunColumns {
  Name number;               ///< the attribute that holds it
  std::size_t position = 0;  ///< of the columns among the selected ones
  /// By later clauses, which get these globals though they do not differ.
  std::vector<Name> mentioned;
  std::shared_ptr<PresentationPlan> presentation;

  std::mutex mutex;
  std::vector<Run> runs;  ///< by number, from 1
};

/// Before the aggregation.
struct NoteRunsPlan {
  std::shared_ptr<RunColumns> columns;
};

/// After it.
struct JoinGlobalsPlan {
  std::shared_ptr<RunColumns> columns;
};

std::unique_ptr<Stage> make_stage(const Job& job, const NoteRunsPlan& plan, Stage& next);
std::unique_ptr<Stage> make_stage(const Job& job, const JoinGlobalsPlan& plan, Stage& next);

}  // namespace caliq

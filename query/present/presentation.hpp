#pragma once

#include <limits>
#include <vector>

#include "query/output/formatter.hpp"

namespace caliq {

struct SortKey {
  Name name;  ///< none for the path
  bool is_descending = false;
  bool is_stored = false;  ///< it comes from the inputs as it is, so a reader knows its range
};

/// The last step of a query: SELECT's choice of columns, ORDER BY, LIMIT and FORMAT.
struct PresentationPlan {
  Selection selection;
  std::vector<SortKey> order;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  const Format* format = nullptr;
  FormatArguments arguments;
  FormatNeeds needs;
  std::vector<Name> named;  ///< what the selection and the format ask for by name
  std::string if_empty;     ///< a warning for a result that is collected and has no records
  bool keeps_all_columns = false;
  bool drops_empty_runs = false;
  bool may_stop_early = false;  ///< nothing before it waits for the end of the input

  [[nodiscard]] bool is_limited() const { return limit != std::numeric_limits<std::size_t>::max(); }
};

/// Thrown out of a scan once LIMIT has all the records that it needs.
struct LimitReached {};

/// A stage that prints batches as they come, or keeps them until the end if it must sort or its
/// format needs to see them all. It refers to its arguments.
std::unique_ptr<Stage> make_presentation(const Job& job, const PresentationPlan& plan,
                                         Output& output);

/// A subquery's ORDER BY and LIMIT.
struct SortPlan {
  std::shared_ptr<PresentationPlan> presentation;
};

std::unique_ptr<Stage> make_stage(const Job& job, const SortPlan& plan, Stage& next);

}  // namespace caliq

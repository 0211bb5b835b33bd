#pragma once

#include <vector>

#include "query/output/formatter.hpp"

namespace caliq {

struct SortKey {
  Name name;  ///< none for the path
  bool is_descending = false;
};

/// The last step of a query: SELECT's choice of columns, ORDER BY and FORMAT.
struct PresentationPlan {
  Selection selection;
  std::vector<SortKey> order;
  const Format* format = nullptr;
  FormatArguments arguments;
  FormatNeeds needs;
  std::vector<Name> named;  ///< what the selection and the format ask for by name
  bool keeps_all_columns = false;
  bool drops_empty_runs = false;
};

/// A stage that prints batches as they come, or keeps them until the end if it must sort or its
/// format needs them all. It refers to its arguments.
std::unique_ptr<Stage> make_presentation(const Job& job, const PresentationPlan& plan,
                                         Output& output);

}  // namespace caliq

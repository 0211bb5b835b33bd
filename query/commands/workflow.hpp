#pragma once

#include <span>
#include <string>
#include <vector>

#include "query/query.hpp"

namespace caliq {

/// Prints a row for each component of the inputs and one for the whole workflow. `paths` are what
/// the user named. The query's LET, WHERE and UNDER apply to the records, its other clauses to the
/// rows. A row lacks what its data lacks.
void summarize_workflow(const calql::Query& query, std::span<const std::string> paths,
                        std::vector<Input> inputs, Output& output, const QueryOptions& options);

}  // namespace caliq

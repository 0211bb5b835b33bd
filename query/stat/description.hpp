#pragma once

#include <vector>

#include "query/query.hpp"

namespace caliq {

/// Prints what unknown inputs are and hold, and a query to start from.
void print_description(std::vector<Input> inputs, Output& output, const ReadOptions& options = {});

}  // namespace caliq

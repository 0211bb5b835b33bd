#pragma once

#include <vector>

#include "query/bind/plan.hpp"
#include "query/query.hpp"

namespace caliq {

/// The globals or the attributes of the inputs, as records that a query can run on.
struct Listing {
  std::vector<Record> records;
  std::vector<RunEnd> run_ends;
};

/// Globals are usually not shown unless they are named, so this also names them in `plan`.
Listing make_listing(const Job& job, const QueryOptions& options, std::vector<Input> inputs,
                     Plan& plan);

}  // namespace caliq

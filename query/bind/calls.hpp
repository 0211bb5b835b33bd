#pragma once

// Matches the calls in a query to the tables of functions, aggregates and formats.

#include <string_view>
#include <vector>

#include "calql/ast.hpp"
#include "query/aggregate/aggregates.hpp"
#include "query/bind/plan.hpp"

namespace caliq {

/// Throws an Error with the query and a caret.
[[noreturn]] void reject(const calql::Word& word, std::string_view message);

template <class Callee>
struct Call {
  const Callee* callee;
  std::vector<calql::Word> operands;
  Value factor;             ///< 1 if there is none
  std::string factor_text;  ///< as it was written
};

Call<Function> resolve_function(const calql::Term& term);
Call<Aggregate> resolve_aggregate(const calql::Term& term);

/// Sets the format, its arguments and its needs.
void resolve_format(const calql::Query& query, const Destination& destination,
                    PresentationPlan& plan);

bool is_path(const calql::Word& word);
bool is_star(const calql::Word& word);

}  // namespace caliq

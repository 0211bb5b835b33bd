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
  std::vector<calql::Term> operands;
  Value factor;             ///< 1 if there is none
  std::string factor_text;  ///< as it was written
};

Call<Function> resolve_function(const calql::Term& term);
Call<Aggregate> resolve_aggregate(const calql::Term& term);

/// Whether an aggregate has this call's name, and takes as many arguments.
bool could_be_aggregate(const calql::Term& term);
bool could_be_function(const calql::Term& term);

/// The function that gives its operand as it is.
const Function& copying_function();

/// The number in LIMIT or DEPTH.
std::size_t whole_number(const calql::Word& word, std::size_t least);

/// The format that a file's name asks for, or null.
const Format* format_for_suffix(std::string_view path);

/// Sets the format, its arguments and its needs.
void resolve_format(const calql::Query& query, const Destination& destination,
                    PresentationPlan& plan);

bool is_path(const calql::Term& term);
bool is_star(const calql::Term& term);

/// `globals()`, which stands for the globals that vary.
bool is_globals(const calql::Term& term);

}  // namespace caliq

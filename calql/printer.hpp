#pragma once

#include <string>

#include "calql/ast.hpp"

namespace caliq::calql {

/// CalQL that means the same, with a clause on each line.
std::string to_text(const Query& query);

/// The same for a term; or if not `quotes`, a name for what it computes.
std::string to_text(const Term& term, bool quotes = true);

}  // namespace caliq::calql

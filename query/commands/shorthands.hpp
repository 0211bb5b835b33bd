#pragma once

#include <optional>
#include <string>

#include "calql/ast.hpp"

namespace caliq {

/// The commands of cali-query that stand for a query about time.
struct Shorthands {
  std::optional<std::string> top = {};
  std::optional<std::string> under = {};
  std::optional<std::string> depth = {};
  bool lists_runs = false;
};

/// Fills in the clauses that `query` leaves open. `output_path` may choose the format. A comparison
/// has columns of its own, and takes only the limits.
void apply_shorthands(const Shorthands& shorthands, const std::string& output_path,
                      bool is_comparison, calql::Query& query);

}  // namespace caliq

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "query/query.hpp"

namespace caliq {

struct GateOptions {
  std::string metric = "time";
  std::optional<double> fail_above = {};  ///< a fraction; without it nothing is a regression
  double ignore_below = 0.001;            ///< a region's fraction of its side's total
  /// For what a reader should know beside the rows: the verdict, and globals that differ.
  std::function<void(const std::string& message)> note = [](const std::string&) {};
};

/// Compares a metric between two sets of runs, region by region, and says whether any regressed.
///
/// The query's LET, WHERE, UNDER and DEPTH apply to the records of both sides. Its other clauses
/// apply to the rows: path, old, new, change, low, high (percentages) and status. Missing data
/// throws an Error.
bool compare_runs(const calql::Query& query, std::vector<Input> baseline,
                  std::vector<Input> candidate, Output& output, const QueryOptions& options,
                  const GateOptions& gate);

/// The queries that `compare_runs` would run.
std::string explain_comparison(const calql::Query& query, const std::string& output_path,
                               const GateOptions& gate);

/// "5%" or "5", as 0.05. Throws an Error that names the option.
double parse_percentage(const std::string& option, std::string_view text);

}  // namespace caliq

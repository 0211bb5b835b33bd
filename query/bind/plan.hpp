#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "calql/ast.hpp"
#include "query/aggregate/aggregation.hpp"
#include "query/present/presentation.hpp"
#include "query/stages/exclusive_time.hpp"
#include "query/stages/narrow.hpp"
#include "query/stages/pivot.hpp"
#include "query/stages/reroot.hpp"
#include "query/stages/run_columns.hpp"
#include "query/stages/transform.hpp"

namespace caliq {

/// What a subquery or an aggregation hands on, if that is not everything.
struct OfferedColumns {
  std::string_view source;  ///< for messages
  std::vector<Name> names;
  bool has_path = false;
  bool has_runs = false;  ///< and so globals and `file`
};

/// A name that some input should have. Whether one does is known only at the end.
struct Expectation {
  std::string name;
  std::vector<Name> any_of;
  std::optional<OfferedColumns> among = {};
};

/// A comparison with a word that is no number, which is a mistake if the subject turns out to be.
struct WordComparison {
  Name subject;
  std::string word;
  bool is_name = false;                         ///< in that case
  std::optional<Expectation> expectation = {};  ///< of that name, unless the query gives it
};

/// Each has a `make_stage`.
using Step = std::variant<TimePlan, TransformPlan, RerootPlan, NoteRunsPlan, AggregationPlan,
                          JoinGlobalsPlan, PivotPlan, SortPlan, NarrowPlan>;

/// A query with every name, literal and function resolved.
struct Plan {
  ReadRequest request;
  std::vector<Step> steps;  ///< in the order in which records meet them; a subquery's come first
  std::shared_ptr<PresentationPlan> presentation;
  std::vector<Expectation> expectations;
  std::vector<WordComparison> word_comparisons;
  std::vector<std::string> warnings;  ///< about the query itself
  std::vector<Name> defined_by_let;

  /// The first, or null.
  [[nodiscard]] const AggregationPlan* aggregation() const;
};

/// Where the output goes, which chooses the format if the query does not.
struct Destination {
  std::string path;
  bool is_terminal = false;
};

/// Throws an Error that points at the mistake in the query.
Plan bind(const calql::Query& query, Catalog& catalog, const Destination& destination);

/// Warns of each expectation that the inputs have not met.
void check_expectations(const Job& job, const Plan& plan);

/// Warns of numbers that were compared with text, and throws if that text names an attribute. Call
/// it last, when results have their types.
void check_word_comparisons(const Job& job, const Plan& plan);

}  // namespace caliq

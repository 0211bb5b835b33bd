#pragma once

#include <functional>
#include <optional>

#include "query/bind/calls.hpp"
#include "query/bind/scope.hpp"

namespace caliq {

/// Turns expressions and conditions into the assignments and tests of one transform. Each step of
/// an expression becomes an assignment to a name that is its own text, so none is computed twice.
class ExpressionBinder {
 public:
  /// What the names and aggregates in an expression stand for, where it is.
  struct Context {
    std::function<Name(const std::string& text, Scope::Use use)> read;
    /// Null where no aggregate may stand. It gives nothing for a call that is none.
    std::function<std::optional<Name>(const calql::Term& term)> aggregate = nullptr;
  };

  ExpressionBinder(Scope& scope, Context context) : scope_(scope), context_(std::move(context)) {}

  /// The attribute that holds the term's value. The path as a whole is text.
  Name name_of(const calql::Term& term, const Labels& labels = {});

  void assign(const std::string& name, const calql::Term& term, const Labels& labels,
              Test condition = {});
  void assign(const std::string& name, Operand operand);

  Test test(const calql::Condition& condition);

  TransformPlan plan;
  std::vector<Name> steps;  ///< the names that `name_of` has made up

 private:
  Assignment assignment_for(const calql::Term& term);
  Operand operand_for(const calql::Term& term, bool numbers_are_values, bool expects = true);
  Test compare(const calql::Term& subject, calql::Comparison comparison, const calql::Term& value,
               bool expects);
  bool may_be_name(const calql::Term& subject, calql::Comparison comparison,
                   const calql::Term& word);

  Scope& scope_;
  Context context_;
};

/// The name that holds the value of an expression.
std::string step_name(calql::Term term);

/// Whether a term has an aggregate in it. A call such as `sum(x)` may be a function too; then
/// `prefers_aggregates` decides, unless its own arguments have one.
bool has_aggregate(const calql::Term& term, bool prefers_aggregates = true);
bool has_aggregate(const calql::Condition& condition);
bool is_aggregate(const calql::Term& term);

}  // namespace caliq

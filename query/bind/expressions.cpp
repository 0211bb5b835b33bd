#include "query/bind/expressions.hpp"

#include <algorithm>
#include <caliq/error.hpp>

#include "calql/diagnostics.hpp"
#include "calql/printer.hpp"
#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

using calql::Comparison;
using calql::Condition;
using calql::Term;

/// `NOT a<v` asks for a value that is not less, so like `a<v` it fails where there is none.
std::optional<Comparison> opposite(Comparison comparison) {
  switch (comparison) {
    case Comparison::less: return Comparison::greater_or_equal;
    case Comparison::less_or_equal: return Comparison::greater;
    case Comparison::greater: return Comparison::less_or_equal;
    case Comparison::greater_or_equal: return Comparison::less;
    default: return std::nullopt;
  }
}

Test negated(Test test) {
  return {Test::Kind::negation, {std::move(test)}};
}

Test combined(Test::Kind kind, std::vector<Test> parts) {
  return parts.size() == 1 ? std::move(parts.front()) : Test{kind, std::move(parts)};
}

Value number_in(const Term& term) {
  return term.is_call || term.word.is_quoted ? Value() : parse_number(term.word.text);
}

}  // namespace

std::string step_name(Term term) {
  term.is_grouped = !term.is_call;
  return is_path(term) ? "path" : calql::to_text(term, false);
}

bool is_aggregate(const Term& term) {
  const auto holds_one = [](const Term& argument) {
    return has_aggregate(argument, !could_be_function(argument) || argument.arguments.size() == 1);
  };
  return term.is_call && !is_globals(term) &&
         (!could_be_function(term) ||
          (could_be_aggregate(term) &&
           (term.arguments.size() == 1 || std::ranges::none_of(term.arguments, holds_one))));
}

bool has_aggregate(const Term& term, bool prefers_aggregates) {
  if (could_be_aggregate(term) && (prefers_aggregates || !could_be_function(term))) return true;
  // In arithmetic, sum(x) of one record would be no use.
  return std::ranges::any_of(term.arguments, [&](const Term& argument) {
    return has_aggregate(
        argument, prefers_aggregates || (term.is_operation && argument.arguments.size() == 1));
  });
}

bool has_aggregate(const Condition& condition) {
  const auto in_term = [](const Term& term) { return has_aggregate(term); };
  return has_aggregate(condition.subject) || std::ranges::any_of(condition.values, in_term) ||
         std::ranges::any_of(condition.parts,
                             [](const Condition& part) { return has_aggregate(part); });
}

Name ExpressionBinder::name_of(const Term& term, const Labels& labels) {
  if (term.is_call && context_.aggregate) {
    if (const auto result = context_.aggregate(term)) return *result;
  }
  if (!term.is_call && !is_path(term) && !(term.is_grouped && number_in(term)))
    return context_.read(term.word.text, Scope::Use::value);
  const std::string text = step_name(term);
  const Name name = scope_.name(text);
  if (!std::ranges::contains(steps, name)) {
    assign(text, term, labels);
    steps.push_back(name);
  }
  return name;
}

Operand ExpressionBinder::operand_for(const Term& term, bool numbers_are_values, bool expects) {
  if (is_path(term)) return {Operand::Kind::all_levels};
  if (const Value number = number_in(term); number && (numbers_are_values || term.is_grouped))
    return {Operand::Kind::constant, {}, number};
  const Name name = name_of(term);
  if (expects && !term.is_call) scope_.expect(std::string(name.text()));
  return {Operand::Kind::innermost, name};
}

Assignment ExpressionBinder::assignment_for(const Term& term) {
  const bool is_bare_function =
      term.is_word() && !term.word.is_quoted && calql::lower_case(term.word.text) == "leaf";
  const bool is_result = term.is_call && context_.aggregate && is_aggregate(term);
  if ((!term.is_call && !is_bare_function) || is_result)
    return {.function = &copying_function(), .operands = {operand_for(term, true)}};
  if (!could_be_function(term) && could_be_aggregate(term)) {
    reject(term.word, fill_in("{} is an aggregate, which can stand in SELECT, HAVING and ORDER "
                              "BY, but not in WHERE, GROUP BY or another aggregate",
                              term.word.text));
  }
  const Call<Function> call = resolve_function(term);
  Assignment assignment{.function = call.callee, .number = call.factor};
  const Signature& signature = call.callee->signature;
  // A function of any number of operands is there for data that lacks some of them.
  const bool expects = signature.max_operands <= 2 || call.operands.size() == 1;
  const bool takes_innermost = signature.min_operands == 0;
  for (const Term& operand : call.operands) {
    assignment.operands.push_back(takes_innermost && is_path(operand)
                                      ? Operand()
                                      : operand_for(operand, term.is_operation, expects));
  }
  if (call.operands.empty()) assignment.operands.emplace_back();
  return assignment;
}

void ExpressionBinder::assign(const std::string& name, const Term& term, const Labels& labels,
                              Test condition) {
  Assignment assignment = assignment_for(term);
  assignment.name = scope_.define(name);
  assignment.labels = labels;
  assignment.condition = std::move(condition);
  plan.assignments.push_back(std::move(assignment));
}

void ExpressionBinder::assign(const std::string& name, Operand operand) {
  plan.assignments.push_back(
      {.name = scope_.define(name), .function = &copying_function(), .operands = {operand}});
}

Test ExpressionBinder::compare(const Term& subject, Comparison comparison, const Term& value,
                               bool expects) {
  // An expression on the right is subtracted from the left.
  if (!value.is_word()) {
    Term difference{{"-"}, true, {subject, value}, true};
    difference.arguments.back().is_grouped = true;
    return compare(difference, comparison, {{"0"}}, expects);
  }
  const bool tests_presence = comparison == Comparison::present;
  const std::string& literal = value.word.text;
  Test test{is_path(subject) ? Test::Kind::path : Test::Kind::value};
  if (is_path(subject)) {
    test.name = scope_.read_column(subject.word.text);
  } else {
    test.name = subject.is_call
                    ? name_of(subject)
                    : context_.read(subject.word.text,
                                    tests_presence ? Scope::Use::presence : Scope::Use::value);
    if (expects) scope_.expect(std::string(test.name.text()));
  }
  test.is_computed = scope_.is_defined(test.name);
  try {
    test.predicate = {comparison, literal};
  } catch (const Error& error) {
    reject(value.word, error.what());
  }
  if (is_path(subject) || tests_presence || comparison == Comparison::like ||
      comparison == Comparison::matches || parse_number(literal))
    return test;

  const Name named = may_be_name(subject, comparison, value) ? name_of(value) : Name();
  scope_.note_comparison(test.name, literal, named);
  if (!named) return test;
  Test is_number = test;
  is_number.predicate = Predicate::any_number();
  Term expression = value;
  expression.is_grouped = true;
  Test by_name =
      scope_.without_expecting([&] { return compare(subject, comparison, expression, expects); });
  // No number passes the literal.
  return {Test::Kind::any,
          {std::move(test), {Test::Kind::all, {std::move(is_number), std::move(by_name)}}}};
}

/// Not in the usual `region=solve`, which could then skip no block and would need the globals.
bool ExpressionBinder::may_be_name(const Term& subject, Comparison comparison, const Term& word) {
  return !word.word.is_quoted && !is_path(word) &&
         (comparison != Comparison::equal || subject.is_operation || context_.aggregate ||
          scope_.is_defined(scope_.name(word.word.text)));
}

Test ExpressionBinder::test(const Condition& condition) {
  std::vector<Test> parts;
  if (condition.kind != Condition::Kind::test) {
    for (const Condition& part : condition.parts) parts.push_back(test(part));
    Test whole =
        combined(condition.kind == Condition::Kind::all ? Test::Kind::all : Test::Kind::any,
                 std::move(parts));
    return condition.is_negated ? negated(std::move(whole)) : whole;
  }
  const Term& subject = condition.subject;
  const auto present = [&](bool expects) {
    return compare(subject, Comparison::present, {}, expects);
  };
  if (condition.values.empty())
    return condition.is_negated ? negated(present(false)) : present(true);

  const auto reversed = condition.is_negated ? opposite(condition.comparison) : std::nullopt;
  for (const Term& value : condition.values)
    parts.push_back(compare(subject, reversed.value_or(condition.comparison), value, true));
  Test some_value = combined(Test::Kind::any, std::move(parts));
  if (condition.excludes)
    some_value = {Test::Kind::all, {present(true), negated(std::move(some_value))}};
  return condition.is_negated && !reversed ? negated(std::move(some_value)) : some_value;
}

}  // namespace caliq

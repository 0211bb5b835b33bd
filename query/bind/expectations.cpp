#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "calql/diagnostics.hpp"
#include "format/support/fill_in.hpp"
#include "query/bind/plan.hpp"

namespace caliq {
namespace {

/// By name and by stored alias.
using KnownAttributes = std::map<std::string_view, const Attribute*>;

bool is_handed_on(const Attribute& attribute, const SubqueryColumns& columns) {
  return attribute.is((columns.has_path ? property::nested : 0) |
                      (columns.has_runs ? property::global : 0)) ||
         std::ranges::any_of(columns.names, [&](Name name) { return attribute.answers_to(name); });
}

std::optional<std::string> complaint_about(const Expectation& expected,
                                           const KnownAttributes& known) {
  const auto is_there = [&](Name name) {
    const auto found = known.find(name.text());
    return found != known.end() &&
           (!expected.among || is_handed_on(*found->second, *expected.among));
  };
  if (std::ranges::any_of(expected.any_of, is_there)) return {};
  if (expected.among) {
    std::vector<std::string_view> columns(expected.among->has_path ? 1 : 0, "path");
    for (const Name name : expected.among->names) columns.push_back(name.text());
    return fill_in("the subquery has no column {}, only {}", expected.name,
                   fmt::join(columns, ", "));
  }
  std::vector<std::string_view> candidates{"path", "file"};
  for (const auto& [candidate, attribute] : known) candidates.push_back(candidate);
  const bool is_aggregated = std::ranges::any_of(
      candidates, [&](std::string_view name) { return name.ends_with('#' + expected.name); });
  return fill_in("no input has an attribute {}{}{}", expected.name,
                 is_aggregated ? ", only results that cannot stand in for it" : "",
                 calql::suggestion(expected.name, candidates));
}

std::optional<std::string> complaint_about(const WordComparison& comparison,
                                           const KnownAttributes& known) {
  const auto subject = known.find(comparison.subject.text());
  if (subject == known.end() || !is_number(subject->second->type)) return {};
  if (comparison.named && known.contains(comparison.named.text())) return {};
  return fill_in(
      "{} holds numbers, but is compared with {}{}", subject->first, comparison.word,
      known.contains(comparison.word) ? "; for that attribute's value, put it in parentheses" : "");
}

void warn_of(const Job& job, const auto& items) {
  if (items.empty()) return;
  KnownAttributes known;
  for (const Attribute* attribute : job.catalog.edit().attributes()) {
    known[attribute->name.text()] = attribute;
    if (attribute->second_name) known.try_emplace(attribute->second_name.text(), attribute);
  }
  std::set<std::string> given;
  for (const auto& item : items) {
    if (const auto warning = complaint_about(item, known); warning && given.insert(*warning).second)
      job.warn(*warning);
  }
}

}  // namespace

void check_expectations(const Job& job, const Plan& plan) {
  for (const std::string& warning : plan.warnings) job.warn(warning);
  warn_of(job, plan.expectations);
}

void check_word_comparisons(const Job& job, const Plan& plan) {
  warn_of(job, plan.word_comparisons);
}

}  // namespace caliq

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

bool is_handed_on(const Attribute& attribute, const OfferedColumns& columns) {
  return attribute.is((columns.has_path ? property::nested : 0) |
                      (columns.has_runs ? property::global : 0)) ||
         attribute.is_meant_by(columns.names);
}

bool is_met(const Expectation& expected, const KnownAttributes& known) {
  if (!expected.among)
    return std::ranges::any_of(expected.any_of,
                               [&](Name name) { return known.contains(name.text()); });
  return std::ranges::any_of(known, [&](const auto& entry) {
    return entry.second->is_meant_by(expected.any_of) &&
           is_handed_on(*entry.second, *expected.among);
  });
}

std::optional<std::string> complaint_about(const Expectation& expected,
                                           const KnownAttributes& known) {
  if (is_met(expected, known)) return {};
  if (expected.among) {
    std::vector<std::string_view> columns(expected.among->has_path ? 1 : 0, "path");
    for (const Name name : expected.among->names) columns.push_back(name.text());
    return fill_in("the {} has no column {}{}{}", expected.among->source, expected.name,
                   columns.empty() ? "" : ", only ", fmt::join(columns, ", "));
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
  const bool is_attribute = known.contains(comparison.word);
  if (comparison.is_name) {
    if (!comparison.expectation || is_met(*comparison.expectation, known)) return {};
    if (is_attribute) return complaint_about(*comparison.expectation, known);
  } else if (is_attribute) {
    throw Error(
        fill_in("{0} holds numbers, but is compared with the text {1}; for that attribute's value, "
                "write ({1})",
                subject->first, comparison.word));
  }
  return fill_in("{} holds numbers, but is compared with {}", subject->first, comparison.word);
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

#include "query/bind/scope.hpp"

#include <algorithm>

#include "format/support/lists.hpp"

namespace caliq {

Name Scope::define(std::string_view text) {
  const Name defined = name(text);
  catalog_.edit().rank_last(defined);
  add_once(defined_, defined);
  added_since_subquery_.push_back(defined);
  return defined;
}

bool Scope::is_defined(Name name) const {
  return std::ranges::contains(defined_, name);
}

Name Scope::read(std::string_view text, Use use) {
  const Name wanted = use == Use::value ? read_column(text) : name(text);
  if (text == "time" && !is_defined(wanted)) define_time();
  if (is_defined(wanted)) return wanted;
  if (text == "file") {
    plan_.request.file = wanted;
  } else {
    add_once(plan_.request.inherited, wanted);
  }
  return wanted;
}

/// It is not ranked last, since an input may have an attribute of that name.
void Scope::define_time() {
  const TimePlan& time = time_.emplace(catalog_);
  Expectation& expectation = plan_.expectations.emplace_back(
      Expectation{"time", {time.time, name("sum#time"), name("inclusive#time")}});
  for (const TimePlan::Source& source : time.sources)
    expectation.any_of.push_back(read_column(source.name.text()));
  read_column(time.time.text());
  // No mention by the query: records that store their time do without it.
  add_once(plan_.request.columns, time.rank);
  plan_.request.runs_for = [time](const Shape& shape) { return time.needs_run(shape); };
  for (const TimePlan::Source& source : time.sources) {
    if (source.is_inclusive) plan_.request.run_wide.push_back(source.name);
  }
  defined_.push_back(time.time);
}

Name Scope::read_column(std::string_view text) {
  const Name wanted = name(text);
  add_once(plan_.request.columns, wanted);
  return wanted;
}

void Scope::expect(const std::string& text, std::vector<Name> alternatives) {
  alternatives.push_back(name(text));
  if (subquery_) {
    const auto is_given = [&](Name name) {
      return std::ranges::contains(subquery_->names, name) ||
             std::ranges::contains(added_since_subquery_, name) ||
             (subquery_->has_runs && name.text() == "file");
    };
    if (!std::ranges::any_of(alternatives, is_given))
      plan_.expectations.push_back({text, std::move(alternatives), subquery_});
    return;
  }
  const auto is_given = [&](Name name) {
    return is_defined(name) || std::ranges::contains(exempt_, name) || name.text() == "file" ||
           name.text() == "time";
  };
  const auto is_of_time = [](const Expectation& expectation) { return expectation.name == "time"; };
  const auto of_time = std::ranges::find_if(plan_.expectations, is_of_time);
  if (text == "time" && of_time != plan_.expectations.end()) {
    for (const Name alternative : alternatives) add_once(of_time->any_of, alternative);
  } else if (!std::ranges::any_of(alternatives, is_given)) {
    plan_.expectations.push_back({text, std::move(alternatives)});
  }
}

}  // namespace caliq

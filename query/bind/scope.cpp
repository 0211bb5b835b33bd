#include "query/bind/scope.hpp"

#include <algorithm>

#include "format/support/lists.hpp"

namespace caliq {

Name Scope::define(std::string_view text) {
  const Name defined = name(text);
  catalog_.edit().rank_last(defined);
  add_once(defined_, defined);
  offer_.added.push_back(defined);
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

void Scope::exempt(Name name) {
  exempt_.push_back(name);
  offer_.added.push_back(name);
}

/// Whether it is there whatever the inputs hold, or else has a check of its own.
bool Scope::is_given(Name name) const {
  if (offer_.columns) {
    return std::ranges::contains(offer_.columns->names, name) ||
           std::ranges::contains(offer_.added, name) ||
           (offer_.columns->has_runs && name.text() == "file");
  }
  return is_defined(name) || std::ranges::contains(exempt_, name) || name.text() == "file" ||
         name.text() == "time";
}

void Scope::note_comparison(Name subject, const std::string& word, Name named) {
  WordComparison& comparison =
      plan_.word_comparisons.emplace_back(subject, word, static_cast<bool>(named));
  if (named && !is_given(named)) comparison.expectation = {word, {named}, offer_.columns};
}

void Scope::expect(const std::string& text, std::vector<Name> alternatives) {
  alternatives.push_back(name(text));
  const auto of_time = std::ranges::find(plan_.expectations, "time", &Expectation::name);
  if (text == "time" && !offer_.columns && of_time != plan_.expectations.end()) {
    for (const Name alternative : alternatives) add_once(of_time->any_of, alternative);
  } else if (std::ranges::none_of(alternatives, [&](Name name) { return is_given(name); })) {
    plan_.expectations.push_back({text, std::move(alternatives), offer_.columns});
  }
}

}  // namespace caliq

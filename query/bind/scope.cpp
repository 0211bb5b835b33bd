#include "query/bind/scope.hpp"

#include <set>

#include "calql/diagnostics.hpp"
#include "format/support/fill_in.hpp"

namespace caliq {

Name Scope::define(std::string_view text) {
  const Name defined = name(text);
  catalog_.edit().rank_last(defined);
  add_once(defined_, defined);
  return defined;
}

bool Scope::is_defined(Name name) const {
  return contains(defined_, name);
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

Expectation* Scope::expect(const std::string& text, std::vector<Name> alternatives) {
  alternatives.push_back(name(text));
  const auto is_given = [&](Name name) {
    return is_defined(name) || contains(exempt_, name) || name.text() == "file" ||
           name.text() == "time";
  };
  const auto is_of_time = [](const Expectation& expectation) { return expectation.name == "time"; };
  const auto of_time =
      std::find_if(plan_.expectations.begin(), plan_.expectations.end(), is_of_time);
  if (text == "time" && of_time != plan_.expectations.end()) {
    for (const Name alternative : alternatives) add_once(of_time->any_of, alternative);
    return &*of_time;
  }
  if (std::any_of(alternatives.begin(), alternatives.end(), is_given)) return nullptr;
  return &plan_.expectations.emplace_back(Expectation{text, std::move(alternatives)});
}

void check_expectations(const Job& job, const Plan& plan) {
  for (const std::string& warning : plan.warnings) job.warn(warning);
  if (plan.expectations.empty()) return;
  std::map<std::string_view, Type> known;
  for (const Attribute* attribute : job.catalog.edit().attributes()) {
    known[attribute->name.text()] = attribute->type;
    if (attribute->second_name) known.try_emplace(attribute->second_name.text(), attribute->type);
  }
  std::set<std::string> given;
  const auto warn_once = [&](const std::string& warning) {
    if (given.insert(warning).second) job.warn(warning);
  };
  for (const auto& [name, any_of, compared_with] : plan.expectations) {
    if (std::none_of(any_of.begin(), any_of.end(),
                     [&](Name one) { return known.contains(one.text()); })) {
      std::vector<std::string_view> candidates{"path", "file"};
      for (const auto& [candidate, type] : known) candidates.push_back(candidate);
      const bool is_aggregated = std::any_of(
          known.begin(), known.end(),
          [&, &wanted = name](const auto& entry) { return entry.first.ends_with('#' + wanted); });
      warn_once(fill_in("no input has an attribute {}{}{}", name,
                        is_aggregated ? ", only results that cannot stand in for it" : "",
                        calql::suggestion(name, candidates)));
    } else if (compared_with && (known.contains(name) ? is_number(known[name]) : name == "time")) {
      warn_once(fill_in("{} holds numbers, but is compared with {}", name, *compared_with));
    }
  }
}

}  // namespace caliq

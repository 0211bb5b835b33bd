#include "query/bind/aggregation_binder.hpp"

#include <algorithm>

#include "calql/printer.hpp"
#include "format/support/lists.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t result_properties = property::as_value | property::skip_events;

std::string prefixed(std::string_view prefix, const std::string& operand) {
  return std::string(prefix) + (prefix.ends_with('#') ? operand : "");
}

std::uint32_t properties_of(const Aggregate& aggregate) {
  const bool adds_up = aggregate.measures.front().quantity->state != StateKind::moments;
  return result_properties | (adds_up ? property::aggregatable : 0);
}

}  // namespace

std::string usual_name(const Call<Aggregate>& call) {
  std::string text(call.callee->prefix);
  if (const std::size_t gap = text.find("{}"); gap != std::string::npos)
    text.replace(gap, 2, call.factor_text);
  for (std::size_t i = 0; i < call.operands.size(); ++i)
    text += (i > 0 ? "/" : "") + calql::to_text(call.operands[i], false);
  return text;
}

void AggregationBinder::add_key(const calql::Term& term, const Labels& labels) {
  if (is_path(term)) {
    plan.keys.path = true;
    return;
  }
  const Name name = before_.name_of(term, labels);
  scope_.expect(std::string(name.text()));
  add_once(plan.keys.names, name);
}

std::vector<MeasureSource> AggregationBinder::sources_for(const MeasureSpec& spec,
                                                          const std::string& operand) {
  using Kind = MeasureSource::Kind;
  std::vector<MeasureSource> sources;
  for (const std::string_view prefix : spec.quantity->inclusive_partials) {
    if (spec.is_inclusive)
      sources.push_back({Kind::inclusive_partial, {scope_.read_column(prefixed(prefix, operand))}});
  }
  for (const auto& prefixes : spec.quantity->partials) {
    MeasureSource& source = sources.emplace_back(MeasureSource{Kind::partial, {}});
    for (const std::string_view prefix : prefixes)
      source.names.push_back(scope_.read_column(prefixed(prefix, operand)));
  }
  if (!reads_partials_) sources.clear();
  if (spec.quantity->state == StateKind::count) {
    sources.emplace_back();
    return sources;
  }
  std::vector<Name> alternatives;
  for (const MeasureSource& source : sources) alternatives.push_back(source.names.front());
  const Name raw = scope_.read(operand);
  scope_.expect(operand, alternatives);
  // What the query itself has just defined comes before what an earlier one left.
  sources.insert(scope_.is_defined(raw) ? sources.begin() : sources.end(), {Kind::raw, {raw}});
  return sources;
}

std::size_t AggregationBinder::measure_for(const MeasureSpec& spec, const std::string& operand,
                                           Name companion) {
  const Name name = scope_.name(operand);
  for (std::size_t index = 0; index < plan.measures.size(); ++index) {
    const Measure& known = plan.measures[index];
    if (known.quantity == spec.quantity && known.operand == name &&
        known.is_inclusive == spec.is_inclusive && known.companion == companion)
      return index;
  }
  plan.measures.push_back(
      {spec.quantity, name, spec.is_inclusive, sources_for(spec, operand), companion});
  return plan.measures.size() - 1;
}

bool AggregationBinder::is_taken(Name name) const {
  const auto is_it = [&](const ResultColumn& result) { return result.name == name; };
  return std::ranges::contains(plan.keys.names, name) || std::ranges::any_of(plan.results, is_it);
}

void AggregationBinder::add_helpers(const Aggregate& aggregate, const Operands& operands,
                                    const std::vector<std::size_t>& measures) {
  for (std::size_t i = 0; i < measures.size(); ++i) {
    const MeasureSpec& spec = aggregate.measures[i];
    for (std::size_t part = 0; part < spec.helpers.size(); ++part) {
      const Name name = scope_.name(prefixed(spec.helpers[part], operands[spec.operand]));
      if (is_taken(name)) continue;
      const std::uint32_t visibility = aggregate.signature.max_operands == 0 ? 0 : property::hidden;
      plan.results.push_back(
          {name, {}, properties_of(aggregate) | visibility, nullptr, {measures[i]}, part});
    }
  }
}

Name AggregationBinder::add_call(const calql::Term& term, const Labels& labels) {
  const Call<Aggregate> call = resolve_aggregate(term);
  const Aggregate& aggregate = *call.callee;
  // The prefixes of a count's helpers are put before its factor.
  Operands operands(call.operands.empty() ? 1 : 0, call.factor_text);
  for (const calql::Term& operand : call.operands)
    operands.emplace_back(before_.name_of(operand).text());
  const bool has_companion = operands.size() > aggregate.measures.back().operand + 1;
  const Name companion = has_companion ? scope_.read_expected(operands.back()) : Name();
  std::vector<std::size_t> measures;
  for (const MeasureSpec& spec : aggregate.measures)
    measures.push_back(measure_for(spec, operands[spec.operand], companion));
  for (const ResultColumn& known : plan.results) {
    if (known.aggregate == &aggregate && known.measures == measures &&
        known.factor == call.factor.real())
      return known.name;
  }

  std::string text = usual_name(call);
  while (is_taken(scope_.name(text))) text += "#2";
  const Name name = scope_.name(text);
  if (!aggregate.helpers_follow_result) add_helpers(aggregate, operands, measures);
  plan.results.push_back(
      {name, labels, properties_of(aggregate), &aggregate, measures, 0, call.factor.real()});
  add_helpers(aggregate, operands, measures);
  return name;
}

/// As in Caliper, what is worked out from sums comes last.
void AggregationBinder::define_results() {
  for (const bool wanted : {false, true}) {
    for (const ResultColumn& result : plan.results) {
      const MeasureSpec* spec =
          result.aggregate != nullptr ? &result.aggregate->measures.front() : nullptr;
      const bool is_derived =
          spec != nullptr && !spec->helpers.empty() && spec->quantity->state != StateKind::moments;
      if (is_derived == wanted) scope_.define(result.name.text());
    }
  }
}

std::vector<Name> AggregationBinder::result_names() const {
  std::vector<Name> names;
  names.reserve(plan.results.size());
  for (const ResultColumn& result : plan.results) names.push_back(result.name);
  return names;
}

}  // namespace caliq

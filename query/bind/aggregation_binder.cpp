#include "query/bind/aggregation_binder.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t result_properties = property::as_value | property::skip_events;

/// What the prefixes of a measure are put before: its attribute, or for a count its factor.
std::string operand_of(const Call<Aggregate>& call, const MeasureSpec& spec) {
  return call.operands.empty() ? call.factor_text : call.operands[spec.operand].text;
}

std::string prefixed(std::string_view prefix, const std::string& operand) {
  return std::string(prefix) + (prefix.ends_with('#') ? operand : "");
}

std::uint32_t properties_of(const Aggregate& aggregate) {
  const bool adds_up = aggregate.measures.front().quantity->state != StateKind::moments;
  return result_properties | (adds_up ? property::aggregatable : 0);
}

}  // namespace

void AggregationBinder::add_key(const calql::Word& word) {
  if (is_path(word)) {
    plan.keys.path = true;
  } else {
    add_once(plan.keys.names, scope_.read_expected(word.text));
  }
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
  if (spec.quantity->state == StateKind::count) {
    sources.emplace_back();
    return sources;
  }
  std::vector<Name> alternatives;
  for (const MeasureSource& source : sources) alternatives.push_back(source.names.front());
  scope_.expect(operand, alternatives);
  // What the query itself has just defined comes before what an earlier one left.
  const Name raw = scope_.read(operand);
  sources.insert(scope_.is_defined(raw) ? sources.begin() : sources.end(), {Kind::raw, {raw}});
  return sources;
}

std::size_t AggregationBinder::measure_for(const MeasureSpec& spec, const std::string& operand) {
  const Name name = scope_.name(operand);
  for (std::size_t index = 0; index < plan.measures.size(); ++index) {
    const Measure& known = plan.measures[index];
    if (known.quantity == spec.quantity && known.operand == name &&
        known.is_inclusive == spec.is_inclusive)
      return index;
  }
  plan.measures.push_back({spec.quantity, name, spec.is_inclusive, sources_for(spec, operand)});
  return plan.measures.size() - 1;
}

bool AggregationBinder::is_taken(Name name) const {
  return contains(plan.keys.names, name) || contains(result_names(), name);
}

void AggregationBinder::add_helpers(const Call<Aggregate>& call,
                                    const std::vector<std::size_t>& measures) {
  const Aggregate& aggregate = *call.callee;
  for (std::size_t i = 0; i < measures.size(); ++i) {
    const MeasureSpec& spec = aggregate.measures[i];
    for (std::size_t part = 0; part < spec.helpers.size(); ++part) {
      const Name name = scope_.name(prefixed(spec.helpers[part], operand_of(call, spec)));
      if (is_taken(name)) continue;
      const std::uint32_t visibility = call.operands.empty() ? 0 : property::hidden;
      plan.results.push_back(
          {name, {}, properties_of(aggregate) | visibility, nullptr, {measures[i]}, part});
    }
  }
}

Name AggregationBinder::add_call(const calql::Term& term, const Labels& labels) {
  const Call<Aggregate> call = resolve_aggregate(term);
  const Aggregate& aggregate = *call.callee;
  std::vector<std::size_t> measures;
  for (const MeasureSpec& spec : aggregate.measures)
    measures.push_back(measure_for(spec, operand_of(call, spec)));
  for (const ResultColumn& known : plan.results) {
    if (known.aggregate == &aggregate && known.measures == measures &&
        known.factor == call.factor.real())
      return known.name;
  }

  std::string text(aggregate.prefix);
  for (std::size_t i = 0; i < call.operands.size(); ++i)
    text += (i > 0 ? "/" : "") + call.operands[i].text;
  while (is_taken(scope_.name(text))) text += "#2";
  const Name name = scope_.name(text);
  if (!aggregate.helpers_follow_result) add_helpers(call, measures);
  plan.results.push_back(
      {name, labels, properties_of(aggregate), &aggregate, measures, 0, call.factor.real()});
  add_helpers(call, measures);
  return name;
}

std::vector<Name> AggregationBinder::result_names() const {
  std::vector<Name> names;
  names.reserve(plan.results.size());
  for (const ResultColumn& result : plan.results) names.push_back(result.name);
  return names;
}

}  // namespace caliq

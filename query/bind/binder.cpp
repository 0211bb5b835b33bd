#include "query/bind/pictures.hpp"
#include "query/bind/query_binder.hpp"

namespace caliq {
namespace {

/// Then reading may end before a guess is checked.
bool may_stop_early(const PresentationPlan& shown) {
  return shown.is_limited() && shown.order.empty() && shown.may_stop_early;
}

Flow bind_subquery(const calql::Query& query, Plan& plan, Scope& scope,
                   const FormatNeeds& outermost) {
  if (query.format) reject(query.format->word, "a subquery prints nothing, so it takes no FORMAT");
  if (query.pivot)
    reject(*query.pivot,
           "the columns of a PIVOT are known only at the end, so it cannot be in a subquery");
  for (const calql::SelectItem& item : query.select) {
    if (is_globals(item.term))
      reject(item.term.word,
             "the columns of globals() are known only at the end, so it cannot be in a subquery");
  }
  const Flow input = query.from ? bind_subquery(*query.from, plan, scope, outermost) : Flow();
  const auto shown = std::make_shared<PresentationPlan>();
  shown->needs.surveys = true;
  shown->needs.globals = outermost.globals;
  QueryBinder binder(query, plan, scope, input, shown);
  const bool is_raw = binder.bind().is_raw;
  plan.request.all_columns |=
      is_raw && shown->keeps_all_columns && (!shown->order.empty() || shown->is_limited());
  plan.request.may_guess &= !may_stop_early(*shown);
  return binder.hand_on();
}

/// Lets readers leave out the nodes that the query never names. If it shows them all, that still
/// pays for the records that a filter drops.
void request_context(const Scope& scope, Plan& plan) {
  bool is_filtered = false;
  bool needs_all = plan.request.all_columns;
  for (const Step& step : plan.steps) {
    const auto* transform = std::get_if<TransformPlan>(&step);
    const auto* aggregation = std::get_if<AggregationPlan>(&step);
    is_filtered |= transform != nullptr && !transform->filter.is_always_true();
    needs_all |= aggregation != nullptr && aggregation->keys.all_nodes;
  }
  if (needs_all && !is_filtered) return;
  plan.request.context = scope.names();
  plan.request.all_context = needs_all;
}

}  // namespace

const AggregationPlan* Plan::aggregation() const {
  for (const Step& step : steps) {
    if (const auto* found = std::get_if<AggregationPlan>(&step)) return found;
  }
  return nullptr;
}

Plan bind(const calql::Query& query, Catalog& catalog, const Destination& destination) {
  Plan plan;
  Scope scope(catalog, plan);
  plan.presentation = std::make_shared<PresentationPlan>();
  resolve_format(query, destination, *plan.presentation);
  const FormatNeeds& needs = plan.presentation->needs;
  const Flow input = query.from ? bind_subquery(*query.from, plan, scope, needs) : Flow();
  const Format& format = *plan.presentation->format;
  const auto picture =
      is_picture(format) ? std::optional(complete_picture(query, format)) : std::nullopt;
  const Flow output =
      QueryBinder(picture ? *picture : query, plan, scope, input, plan.presentation).bind();

  if (const auto& time = scope.time()) plan.steps.emplace(plan.steps.begin(), *time);
  for (Step& step : plan.steps) {
    if (auto* aggregation = std::get_if<AggregationPlan>(&step))
      aggregation->tallies_runs = needs.globals;
  }
  plan.request.all_columns |= output.is_raw && plan.presentation->keeps_all_columns;
  plan.request.runs |= needs.globals || plan.request.file;
  plan.request.may_guess &= !may_stop_early(*plan.presentation);
  request_context(scope, plan);
  return plan;
}

}  // namespace caliq

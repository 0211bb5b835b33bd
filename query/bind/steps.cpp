#include <algorithm>

#include "format/support/lists.hpp"
#include "query/bind/query_binder.hpp"

namespace caliq {

Flow QueryBinder::hand_on() {
  if (!shown_->order.empty() || shown_->is_limited()) {
    plan_.steps.emplace_back(SortPlan{shown_});
    flow_.is_streaming = false;
  }
  ExpressionBinder renaming(scope_, {});
  NarrowPlan narrow{selection_.shows_all, selection_.has_star, {}, selection_.excluded};
  for (const Shown& item : selection_.items) {
    const Name name = item.alias.empty() ? item.name : scope_.name(item.alias);
    if (!item.alias.empty()) {
      renaming.assign(item.alias, {Operand::Kind::all_levels, item.name});
      narrow.aliases.push_back(name);
    }
    name ? narrow.kept.push_back(name) : void(narrow.keeps_path = true);
  }
  add_transform(std::move(renaming.plan));
  if (!narrow.keeps_all)
    scope_.change_offer(
        {OfferedColumns{"subquery", narrow.kept, narrow.keeps_path, !flow_.is_aggregated}});
  plan_.steps.emplace_back(std::move(narrow));
  flow_.is_raw &= selection_.shows_all;
  return flow_;
}

void QueryBinder::add_transform(TransformPlan transform) {
  if (!transform.empty()) plan_.steps.emplace_back(std::move(transform));
}

void QueryBinder::add_pivot(GroupKeys keys) {
  const Name pivot = scope_.name(query_.pivot->text);
  if (pivot_values_.empty())
    reject(*query_.pivot, "PIVOT needs an aggregate to fill its columns with");
  if (is_path({*query_.pivot}))
    reject(*query_.pivot, "to pivot on regions, name one: LET r = leaf() or LET r = first(path)");
  std::erase(keys.names, pivot);
  std::erase_if(selection_.items, [&](const Shown& item) {
    return item.name == pivot || std::ranges::any_of(pivot_values_, [&](const Shown& value) {
             return value.name == item.name;
           });
  });
  if (selection_.items.empty()) {
    if (keys.path) selection_.items.push_back({{}, "", true});
    for (const Name name : keys.names) selection_.items.push_back({name});
  }
  plan_.steps.emplace_back(PivotPlan{pivot, std::move(keys), pivot_values_, shown_});
}

void QueryBinder::add_steps() {
  FormatNeeds& needs = shown_->needs;
  const bool is_aggregated = selection_.is_aggregated;
  add_transform(std::move(before_.plan));
  if (query_.under || query_.depth) {
    plan_.steps.emplace_back(
        RerootPlan{query_.under ? std::optional(query_.under->text) : std::nullopt,
                   query_.depth ? std::optional(whole_number(*query_.depth, 1)) : std::nullopt});
  }
  if (run_columns_) plan_.steps.emplace_back(NoteRunsPlan{run_columns_});
  if (is_aggregated) {
    selection_.results = aggregation_.result_names();
    selection_.results.insert(selection_.results.end(), after_.steps.begin(), after_.steps.end());
    aggregation_.define_results();
    plan_.steps.emplace_back(aggregation_.plan);
  }
  if (run_columns_) plan_.steps.emplace_back(JoinGlobalsPlan{run_columns_});
  add_transform(std::move(after_.plan));
  if (query_.pivot) add_pivot(aggregation_.plan.keys);

  for (const Shown& item : selection_.items) {
    if (!item.is_path && !needs.whole_records) add_once(shown_->named, item.name);
  }
  for (const std::string& name : needs.names) {
    if (name != "path") add_once(shown_->named, shown_name(name));
  }
  flow_.is_filtered |=
      !query_.where.empty() || !query_.having.empty() || query_.under || query_.limit;
  if (is_aggregated) flow_ = {false, false, true, false};
  needs.surveys |= needs.surveys_without_list && selection_.shows_all;
  shown_->keeps_all_columns =
      needs.whole_records || (selection_.shows_all && !needs.ignores_select);
  shown_->if_empty = query_.if_empty;
  shown_->drops_empty_runs = flow_.is_filtered;
  shown_->may_stop_early = flow_.is_streaming && !needs.globals;
}

}  // namespace caliq

#include <algorithm>

#include "format/support/lists.hpp"
#include "query/bind/query_binder.hpp"

namespace caliq {

bool QueryBinder::aggregates_anything() const {
  const auto aggregates = [&](const auto& item) {
    return is_result(item.term) || is_globals(item.term);
  };
  return !query_.aggregates.empty() || query_.pivot ||
         std::ranges::any_of(query_.select, aggregates) ||
         std::ranges::any_of(query_.order_by, aggregates) ||
         std::ranges::any_of(query_.having, [](const calql::Condition& condition) {
           return has_aggregate(condition);
         });
}

/// A word in GROUP BY may be the alias of a column that would otherwise be empty.
void QueryBinder::bind_key(const calql::Term& key) {
  const auto is_named = [&](const calql::SelectItem& item) {
    return item.alias && !key.is_call && item.alias->text == key.word.text && !is_result(item.term);
  };
  const auto item = std::ranges::find_if(query_.select, is_named);
  if (item == query_.select.end()) return aggregation_.add_key(key);
  if (!item->term.is_call) {
    const std::string& text = item->term.word.text;
    const auto is_key = [&](const calql::Term& other) { return other.word.text == text; };
    const auto gives_it = [&](const calql::Term& call) {
      return usual_name(resolve_aggregate(call)) == text;
    };
    if (std::ranges::any_of(query_.group_by, is_key) ||
        std::ranges::any_of(query_.aggregates, gives_it))
      return aggregation_.add_key(key);
    // An attribute with the alias for its name stays a key, as in Caliper.
    add_once(aggregation_.plan.keys.names, scope_.read_column(key.word.text));
  }
  aggregation_.add_key(item->term, labels_of(*item));
}

void QueryBinder::bind_aggregation() {
  for (const calql::Term& key : query_.group_by) bind_key(key);
  if (query_.group_by.empty() && !query_.is_grand_total) group_by_what_is_shown();
  if (query_.pivot) aggregation_.add_key({*query_.pivot});
  if (std::ranges::any_of(query_.select,
                          [](const calql::SelectItem& item) { return is_globals(item.term); }))
    group_by_run();
  for (const calql::SelectItem& item : query_.select) {
    if (is_aggregate(item.term)) aggregation_.add_call(item.term, labels_of(item));
  }
  for (const calql::Term& term : query_.aggregates) {
    const Name name = aggregation_.add_call(term);
    if (query_.pivot) pivot_values_.push_back({name});
  }
  asked_for_ = aggregation_.plan.results.size();
}

void QueryBinder::group_by_what_is_shown() {
  const FormatNeeds& needs = shown_->needs;
  GroupKeys& keys = aggregation_.plan.keys;
  keys.all_nodes =
      !query_.pivot && (selection_.shows_all || !query_.aggregates.empty() || needs.whole_records);
  keys.path = needs.shows_path;
  // With all of the context, what is named is a key only if it would otherwise be lost.
  if (keys.all_nodes && !query_.aggregates.empty()) return;
  std::vector<std::string> names = needs.names;
  for (const calql::SelectItem& item : query_.select) {
    if (is_aggregate(item.term)) std::erase(names, usual_name(resolve_aggregate(item.term)));
  }
  for (const std::string& name : names) aggregation_.add_key({{name}});
  for (const calql::SelectItem& item : query_.select) {
    if (!is_result(item.term) && !is_star(item.term) && !is_globals(item.term) &&
        !uses_alias(item.term))
      aggregation_.add_key(item.term, labels_of(item));
  }
}

void QueryBinder::group_by_run() {
  before_.assign(run_number, Operand{Operand::Kind::run_number});
  aggregation_.add_key({{run_number}});
  before_.steps.push_back(scope_.name(run_number));
  run_columns_ = std::make_shared<RunColumns>();
  run_columns_->number = scope_.name(run_number);
  aggregation_.plan.run_number = run_columns_->number;
  run_columns_->presentation = shown_;
  plan_.request.runs = true;
}

}  // namespace caliq

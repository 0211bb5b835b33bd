#include "query/bind/query_binder.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "format/support/fill_in.hpp"
#include "format/support/lists.hpp"

namespace caliq {
namespace {

/// Some aggregates share their name with a function, which would hide the mistake.
void refuse_aggregates_in(const calql::Condition& condition) {
  const calql::Term& subject = condition.subject;
  if (subject.is_call && subject.arguments.size() == 1 && could_be_aggregate(subject))
    reject(subject.word, "WHERE tests each record; to test an aggregate, use HAVING");
  for (const calql::Condition& part : condition.parts) refuse_aggregates_in(part);
}

void spell_out_path(calql::Condition& condition, std::string_view alias) {
  if (!alias.empty() && condition.subject.is_word() && condition.subject.word.text == alias)
    condition.subject = {{"path"}};
  for (calql::Condition& part : condition.parts) spell_out_path(part, alias);
}

}  // namespace

QueryBinder::QueryBinder(const calql::Query& query, Plan& plan, Scope& scope, Flow input,
                         std::shared_ptr<PresentationPlan> shown)
    : query_(query),
      plan_(plan),
      scope_(scope),
      flow_(input),
      shown_(std::move(shown)),
      selection_(shown_->selection),
      before_(scope,
              {[this](const std::string& text, Scope::Use use) { return scope_.read(text, use); }}),
      after_(scope,
             {[this](const std::string& text, Scope::Use use) { return read_result(text, use); },
              [this](const calql::Term& term) {
                return is_aggregate(term) ? std::optional(add_call(term)) : std::nullopt;
              }}),
      aggregation_(scope, before_, !input.is_aggregated) {}

Flow QueryBinder::bind() {
  find_shown_items();
  const std::vector<const calql::Let*> late_lets = bind_lets();
  for (const calql::Condition& condition : query_.where) {
    refuse_aggregates_in(condition);
    before_.plan.filter.parts.push_back(before_.test(condition));
  }
  selection_.is_aggregated = !late_lets.empty() || aggregates_anything();
  if (selection_.is_aggregated) bind_aggregation();
  for (const calql::Let* let : late_lets) over_the_result([&] { bind_let(*let, after_); });
  bind_selection();
  bind_having();
  for (const calql::SortKey& key : query_.order_by) shown_->order.push_back(bind_sort_key(key));
  if (query_.limit) shown_->limit = whole_number(*query_.limit, 0);
  hide_what_was_not_asked_for();
  add_steps();
  return flow_;
}

/// As in Caliper, a plain attribute after `*` cancels it.
void QueryBinder::find_shown_items() {
  for (const calql::SelectItem& item : query_.select) {
    if (!item.term.is_call && !is_path(item.term)) selection_.has_star = is_star(item.term);
  }
  selection_.shows_all = (selection_.has_star || query_.select.empty()) && !query_.pivot;
}

bool QueryBinder::uses_late_name(const calql::Term& term) const {
  return term.is_call ? std::ranges::any_of(
                            term.arguments,
                            [&](const calql::Term& argument) { return uses_late_name(argument); })
                      : std::ranges::contains(late_names_, term.word.text);
}

bool QueryBinder::is_result(const calql::Term& term) const {
  return has_aggregate(term) || is_aggregate(term) || uses_late_name(term);
}

/// Gives those that are over aggregates, and so have to wait.
std::vector<const calql::Let*> QueryBinder::bind_lets() {
  std::vector<const calql::Let*> late;
  std::vector<std::string> names;
  for (const calql::Let& let : query_.lets) {
    if (std::ranges::contains(names, let.name.text))
      reject(let.name, fill_in("{} is defined twice", let.name.text));
    names.push_back(let.name.text);
    plan_.defined_by_let.push_back(scope_.name(let.name.text));
    if (has_aggregate(let.value, false) || uses_late_name(let.value)) {
      late.push_back(&let);
      late_names_.push_back(let.name.text);
    } else {
      bind_let(let, before_);
    }
  }
  return late;
}

void QueryBinder::bind_let(const calql::Let& let, ExpressionBinder& binder) {
  Labels labels;
  for (const calql::SelectItem& item : query_.select) {
    if (!item.term.is_call && item.term.word.text == let.name.text) labels = labels_of(item);
  }
  binder.assign(let.name.text, let.value, labels,
                let.condition ? binder.test(*let.condition) : Test());
}

/// Whether an expression is over an aggregate that SELECT has named.
bool QueryBinder::uses_alias(const calql::Term& term) const {
  return std::ranges::any_of(term.arguments, [&](const calql::Term& argument) {
    const auto names_it = [&](const calql::SelectItem& item) {
      return item.alias && item.alias->text == argument.word.text && is_result(item.term);
    };
    return argument.is_call ? uses_alias(argument) : std::ranges::any_of(query_.select, names_it);
  });
}

Name QueryBinder::add_call(const calql::Term& term) {
  const auto swap_offers = [&] {
    if (offer_of_input_) offer_of_input_ = scope_.change_offer(std::move(*offer_of_input_));
  };
  swap_offers();
  const Name name = aggregation_.add_call(term);
  swap_offers();
  scope_.exempt(name);
  return name;
}

/// A name in the result: an alias from SELECT, a result, or a key.
Name QueryBinder::read_result(const std::string& text, Scope::Use use) {
  for (const Shown& item : selection_.items) {
    if ((selection_.is_aggregated || has_selection_) && item.title() == text && !item.is_path)
      return item.name;
  }
  const Name name = scope_.name(text);
  if (std::ranges::contains(aggregation_.result_names(), name) ||
      (query_.pivot && !offer_of_input_))
    scope_.exempt(name);
  if (run_columns_) add_once(run_columns_->mentioned, name);
  if (!selection_.is_aggregated) return scope_.read(text, use);
  if (is_only_an_operand(text)) {
    scope_.exempt(name);
    add_once(
        plan_.warnings,
        fill_in("{0} is aggregated away, so no result has it; name an aggregate, such as sum({0})",
                text));
  }
  return name;
}

bool QueryBinder::is_only_an_operand(const std::string& text) const {
  const GroupKeys& keys = aggregation_.plan.keys;
  const auto takes_it = [&](const calql::SelectItem& item) {
    return is_aggregate(item.term) &&
           std::ranges::any_of(item.term.arguments, [&](const calql::Term& argument) {
             return !argument.is_call && argument.word.text == text;
           });
  };
  const Name name = scope_.name(text);
  return std::ranges::any_of(query_.select, takes_it) && !keys.all_nodes &&
         !std::ranges::contains(keys.names, name) &&
         !std::ranges::contains(aggregation_.result_names(), name) &&
         !std::ranges::contains(late_names_, text);
}

Name QueryBinder::shown_name(const std::string& text) {
  const Name name = selection_.is_aggregated ? scope_.name(text) : scope_.read(text);
  if (!std::ranges::contains(aggregation_.result_names(), name) &&
      !std::ranges::contains(late_names_, text))
    scope_.expect(text);
  return name;
}

Name QueryBinder::bind_item(const calql::SelectItem& item) {
  if (is_path(item.term)) return {};
  if (!item.term.is_call) return shown_name(item.term.word.text);
  const bool is_key =
      selection_.is_aggregated &&
      std::ranges::contains(aggregation_.plan.keys.names, scope_.name(step_name(item.term)));
  if (is_key) return before_.name_of(item.term, labels_of(item));
  if (is_aggregate(item.term)) return add_call(item.term);
  Name name;
  over_the_result([&] { name = after_.name_of(item.term, labels_of(item)); });
  return name;
}

void QueryBinder::bind_selection() {
  for (const calql::SelectItem& item : query_.select) {
    if (is_globals(item.term)) run_columns_->position = selection_.items.size();
    if (is_star(item.term) || is_globals(item.term)) continue;
    selection_.items.push_back({bind_item(item), labels_of(item).alias, is_path(item.term)});
    if (is_result(item.term) || uses_alias(item.term))
      pivot_values_.push_back(selection_.items.back());
  }
  has_selection_ = true;
  for (const calql::Word& word : query_.excluded) {
    if (!is_path({word}) &&
        !std::ranges::contains(aggregation_.result_names(), scope_.name(word.text)))
      scope_.expect(word.text);
    selection_.excluded.push_back(scope_.name(word.text));
    std::erase_if(selection_.items,
                  [&](const Shown& item) { return item.name == selection_.excluded.back(); });
  }
}

/// What an aggregation has dropped would make a condition or an expression fail in silence.
void QueryBinder::over_the_result(const std::function<void()>& bind) {
  const GroupKeys& keys = aggregation_.plan.keys;
  if (!selection_.is_aggregated || keys.all_nodes) return bind();
  OfferedColumns columns{"result", keys.names, keys.path, run_columns_ != nullptr};
  std::erase_if(columns.names, [](Name name) { return name.text() == run_number; });
  boost::unordered_flat_set<Cell> listed;
  for (const Name name : columns.names) listed.insert(name.cell);
  for (const Shown& item : selection_.items) {
    if (!item.is_path && listed.insert(item.name.cell).second) columns.names.push_back(item.name);
  }
  offer_of_input_ = scope_.change_offer({std::move(columns)});
  for (const std::string& name : late_names_) scope_.exempt(scope_.name(name));
  bind();
  const Scope::Offer own = scope_.change_offer(*std::exchange(offer_of_input_, std::nullopt));
  for (const Name name : own.added) scope_.exempt(name);
}

void QueryBinder::bind_having() {
  for (calql::Condition condition : query_.having) {
    if (const Shown* path = selection_.path()) spell_out_path(condition, path->alias);
    over_the_result([&] { after_.plan.filter.parts.push_back(after_.test(condition)); });
  }
}

SortKey QueryBinder::bind_sort_key(const calql::SortKey& key) {
  const calql::Term& term = key.term;
  const auto is_titled = [&](const Shown& item) {
    return item.is_path && !term.is_call && item.title() == term.word.text;
  };
  if (is_path(term) || std::ranges::any_of(selection_.items, is_titled))
    return {{}, key.is_descending};
  const bool is_key = term.is_call && std::ranges::contains(aggregation_.plan.keys.names,
                                                            scope_.name(step_name(term)));
  const Name name = (is_key ? before_ : after_).name_of(term);
  if (query_.pivot &&
      std::ranges::any_of(pivot_values_, [&](const Shown& value) { return value.name == name; }))
    reject(term.word, "PIVOT spreads this over its columns; order by one of those, or by a key");
  scope_.expect(std::string(name.text()));
  return {name, key.is_descending, !scope_.is_defined(name)};
}

void QueryBinder::hide_what_was_not_asked_for() {
  std::vector<Name> made_up = before_.steps;
  made_up.insert(made_up.end(), after_.steps.begin(), after_.steps.end());
  for (std::size_t i = asked_for_; i < aggregation_.plan.results.size(); ++i)
    made_up.push_back(aggregation_.plan.results[i].name);
  for (const Name name : made_up) {
    const bool is_key =
        std::ranges::contains(aggregation_.plan.keys.names, name) && name.text() != run_number;
    if (!is_key && !std::ranges::any_of(selection_.items,
                                        [&](const Shown& item) { return item.name == name; }))
      selection_.excluded.push_back(name);
  }
}

}  // namespace caliq

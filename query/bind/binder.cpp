#include <fmt/format.h>

#include "query/bind/aggregation_binder.hpp"
#include "query/bind/pictures.hpp"

namespace caliq {
namespace {

using calql::SelectItem;
using calql::Term;

constexpr const char* run_number = "run.number";

Labels labels_of(const SelectItem& item) {
  return {item.alias ? item.alias->text : "", item.unit ? item.unit->text : ""};
}

template <class Items, class Predicate>
bool any(const Items& items, const Predicate& predicate) {
  return std::any_of(items.begin(), items.end(), predicate);
}

/// Some aggregates share their name with a function, which would hide the mistake.
void refuse_aggregates_in(const calql::Condition& condition) {
  const Term& subject = condition.subject;
  if (subject.is_call && subject.arguments.size() == 1 && could_be_aggregate(subject))
    reject(subject.word, "WHERE tests each record; to test an aggregate, use HAVING");
  for (const calql::Condition& part : condition.parts) refuse_aggregates_in(part);
}

/// What is known of the records that come into a query, or out of it.
struct Flow {
  bool is_raw = true;        ///< they still have every column of the inputs
  bool is_streaming = true;  ///< no step has waited for the end of the inputs
  bool is_aggregated = false;
  bool is_filtered = false;
};

/// Binds one query, and adds its steps to the plan. Values are computed `before_` the aggregation,
/// from the records that come in, or `after_` it, from its results.
class QueryBinder {
 public:
  QueryBinder(const calql::Query& query, Plan& plan, Scope& scope, Flow input,
              std::shared_ptr<PresentationPlan> shown)
      : query_(query),
        plan_(plan),
        scope_(scope),
        flow_(input),
        shown_(std::move(shown)),
        selection_(shown_->selection),
        before_(scope, {[this](const std::string& text, Scope::Use use) {
                  return scope_.read(text, use);
                }}),
        after_(scope,
               {[this](const std::string& text, Scope::Use use) { return read_result(text, use); },
                [this](const Term& term) {
                  return is_aggregate(term) ? std::optional(add_call(term)) : std::nullopt;
                }}),
        aggregation_(scope, before_, !input.is_aggregated) {}

  Flow bind() {
    find_shown_items();
    const std::vector<const calql::Let*> late_lets = bind_lets();
    for (const calql::Condition& condition : query_.where) {
      refuse_aggregates_in(condition);
      before_.plan.filter.parts.push_back(before_.test(condition));
    }
    selection_.is_aggregated = !late_lets.empty() || aggregates_anything();
    if (selection_.is_aggregated) bind_aggregation();
    for (const calql::Let* let : late_lets) bind_let(*let, after_);
    bind_selection();
    for (const calql::Condition& condition : query_.having)
      after_.plan.filter.parts.push_back(after_.test(condition));
    for (const calql::SortKey& key : query_.order_by) shown_->order.push_back(bind_sort_key(key));
    if (query_.limit) shown_->limit = whole_number(*query_.limit, 0);
    hide_what_was_not_asked_for();
    add_steps();
    return flow_;
  }

  /// For a subquery, after `bind`.
  Flow hand_on() {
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
    plan_.steps.emplace_back(std::move(narrow));
    flow_.is_raw &= selection_.shows_all;
    return flow_;
  }

 private:
  /// As in Caliper, a plain attribute after `*` cancels it.
  void find_shown_items() {
    for (const SelectItem& item : query_.select) {
      if (!item.term.is_call && !is_path(item.term)) selection_.has_star = is_star(item.term);
    }
    selection_.shows_all = (selection_.has_star || query_.select.empty()) && !query_.pivot;
  }

  [[nodiscard]] bool uses_late_name(const Term& term) const {
    return term.is_call
               ? any(term.arguments, [&](const Term& argument) { return uses_late_name(argument); })
               : contains(late_names_, term.word.text);
  }

  [[nodiscard]] bool is_result(const Term& term) const {
    return has_aggregate(term) || is_aggregate(term) || uses_late_name(term);
  }

  /// Gives those that are over aggregates, and so have to wait.
  std::vector<const calql::Let*> bind_lets() {
    std::vector<const calql::Let*> late;
    std::vector<std::string> names;
    for (const calql::Let& let : query_.lets) {
      if (contains(names, let.name.text))
        reject(let.name, fmt::format("{} is defined twice", let.name.text));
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

  void bind_let(const calql::Let& let, ExpressionBinder& binder) {
    Labels labels;
    for (const SelectItem& item : query_.select) {
      if (!item.term.is_call && item.term.word.text == let.name.text) labels = labels_of(item);
    }
    binder.assign(let.name.text, let.value, labels,
                  let.condition ? binder.test(*let.condition) : Test());
  }

  [[nodiscard]] bool aggregates_anything() const {
    const auto aggregates = [&](const auto& item) {
      return is_result(item.term) || is_globals(item.term);
    };
    return !query_.aggregates.empty() || query_.pivot || any(query_.select, aggregates) ||
           any(query_.order_by, aggregates) ||
           any(query_.having,
               [](const calql::Condition& condition) { return has_aggregate(condition); });
  }

  void bind_aggregation() {
    for (const Term& key : query_.group_by) {
      const auto is_named = [&](const SelectItem& item) {
        return item.term.is_call && item.alias && !key.is_call && item.alias->text == key.word.text;
      };
      const auto item = std::find_if(query_.select.begin(), query_.select.end(), is_named);
      item != query_.select.end() && !is_result(item->term)
          ? aggregation_.add_key(item->term, labels_of(*item))
          : aggregation_.add_key(key);
    }
    if (query_.group_by.empty() && !query_.is_grand_total) group_by_what_is_shown();
    if (query_.pivot) aggregation_.add_key({*query_.pivot});
    if (any(query_.select, [](const SelectItem& item) { return is_globals(item.term); }))
      group_by_run();
    for (const SelectItem& item : query_.select) {
      if (is_aggregate(item.term)) aggregation_.add_call(item.term, labels_of(item));
    }
    for (const Term& term : query_.aggregates) {
      const Name name = aggregation_.add_call(term);
      if (query_.pivot) pivot_values_.push_back({name});
    }
    asked_for_ = aggregation_.plan.results.size();
  }

  void group_by_what_is_shown() {
    const FormatNeeds& needs = shown_->needs;
    GroupKeys& keys = aggregation_.plan.keys;
    keys.all_nodes = !query_.pivot &&
                     (selection_.shows_all || !query_.aggregates.empty() || needs.whole_records);
    keys.path = needs.shows_path;
    // With all of the context, what is named is a key only if it would otherwise be lost.
    if (keys.all_nodes && !query_.aggregates.empty()) return;
    std::vector<std::string> names = needs.names;
    for (const SelectItem& item : query_.select) {
      if (is_aggregate(item.term)) std::erase(names, usual_name(resolve_aggregate(item.term)));
    }
    for (const std::string& name : names) aggregation_.add_key({{name}});
    for (const SelectItem& item : query_.select) {
      if (!is_result(item.term) && !is_star(item.term) && !is_globals(item.term) &&
          !uses_alias(item.term))
        aggregation_.add_key(item.term, labels_of(item));
    }
  }

  /// Whether an expression is over an aggregate that SELECT has named.
  [[nodiscard]] bool uses_alias(const Term& term) const {
    return any(term.arguments, [&](const Term& argument) {
      const auto names_it = [&](const SelectItem& item) {
        return item.alias && item.alias->text == argument.word.text && is_result(item.term);
      };
      return argument.is_call ? uses_alias(argument) : any(query_.select, names_it);
    });
  }

  void group_by_run() {
    before_.assign(run_number, Operand{Operand::Kind::run_number});
    aggregation_.add_key({{run_number}});
    before_.steps.push_back(scope_.name(run_number));
    run_columns_ = std::make_shared<RunColumns>();
    run_columns_->number = scope_.name(run_number);
    aggregation_.plan.run_number = run_columns_->number;
    run_columns_->presentation = shown_;
    plan_.request.runs = true;
  }

  Name add_call(const Term& term) {
    const Name name = aggregation_.add_call(term);
    scope_.exempt(name);
    return name;
  }

  /// A name in the result: an alias from SELECT, a result, or a key.
  Name read_result(const std::string& text, Scope::Use use) {
    for (const Shown& item : selection_.items) {
      if ((selection_.is_aggregated || has_selection_) && item.title() == text && !item.is_path)
        return item.name;
    }
    const Name name = scope_.name(text);
    if (contains(aggregation_.result_names(), name) || query_.pivot || run_columns_)
      scope_.exempt(name);
    if (!selection_.is_aggregated) return scope_.read(text, use);
    if (is_only_an_operand(text)) {
      add_once(
          plan_.warnings,
          fmt::format(
              "{0} is aggregated away, so no result has it; name an aggregate, such as sum({0})",
              text));
    }
    return name;
  }

  [[nodiscard]] bool is_only_an_operand(const std::string& text) const {
    const GroupKeys& keys = aggregation_.plan.keys;
    const auto takes_it = [&](const SelectItem& item) {
      return is_aggregate(item.term) && any(item.term.arguments, [&](const Term& argument) {
               return !argument.is_call && argument.word.text == text;
             });
    };
    const Name name = scope_.name(text);
    return any(query_.select, takes_it) && !keys.all_nodes && !contains(keys.names, name) &&
           !contains(aggregation_.result_names(), name) && !contains(late_names_, text);
  }

  Name shown_name(const std::string& text) {
    const Name name = selection_.is_aggregated ? scope_.name(text) : scope_.read(text);
    if (!contains(aggregation_.result_names(), name) && !contains(late_names_, text))
      scope_.expect(text);
    return name;
  }

  Name bind_item(const SelectItem& item) {
    if (is_path(item.term)) return {};
    if (!item.term.is_call) return shown_name(item.term.word.text);
    const bool is_key = selection_.is_aggregated &&
                        contains(aggregation_.plan.keys.names, scope_.name(step_name(item.term)));
    return (is_key ? before_ : after_).name_of(item.term, labels_of(item));
  }

  void bind_selection() {
    for (const SelectItem& item : query_.select) {
      if (is_globals(item.term)) run_columns_->position = selection_.items.size();
      if (is_star(item.term) || is_globals(item.term)) continue;
      selection_.items.push_back({bind_item(item), labels_of(item).alias, is_path(item.term)});
      if (is_result(item.term) || uses_alias(item.term))
        pivot_values_.push_back(selection_.items.back());
    }
    has_selection_ = true;
    for (const calql::Word& word : query_.excluded) {
      if (!is_path({word}) && !contains(aggregation_.result_names(), scope_.name(word.text)))
        scope_.expect(word.text);
      selection_.excluded.push_back(scope_.name(word.text));
      std::erase_if(selection_.items,
                    [&](const Shown& item) { return item.name == selection_.excluded.back(); });
    }
  }

  SortKey bind_sort_key(const calql::SortKey& key) {
    const Term& term = key.term;
    const auto is_titled = [&](const Shown& item) {
      return item.is_path && !term.is_call && item.title() == term.word.text;
    };
    if (is_path(term) || any(selection_.items, is_titled)) return {{}, key.is_descending};
    const bool is_key =
        term.is_call && contains(aggregation_.plan.keys.names, scope_.name(step_name(term)));
    const Name name = (is_key ? before_ : after_).name_of(term);
    if (query_.pivot && any(pivot_values_, [&](const Shown& value) { return value.name == name; }))
      reject(term.word, "PIVOT spreads this over its columns; order by one of those, or by a key");
    scope_.expect(std::string(name.text()));
    return {name, key.is_descending, !scope_.is_defined(name)};
  }

  void hide_what_was_not_asked_for() {
    std::vector<Name> made_up = before_.steps;
    made_up.insert(made_up.end(), after_.steps.begin(), after_.steps.end());
    for (std::size_t i = asked_for_; i < aggregation_.plan.results.size(); ++i)
      made_up.push_back(aggregation_.plan.results[i].name);
    for (const Name name : made_up) {
      const bool is_key = contains(aggregation_.plan.keys.names, name) && name.text() != run_number;
      if (!is_key && !any(selection_.items, [&](const Shown& item) { return item.name == name; }))
        selection_.excluded.push_back(name);
    }
  }

  void add_transform(TransformPlan transform) {
    if (!transform.empty()) plan_.steps.emplace_back(std::move(transform));
  }

  void add_pivot(GroupKeys keys) {
    const Name pivot = scope_.name(query_.pivot->text);
    if (pivot_values_.empty())
      reject(*query_.pivot, "PIVOT needs an aggregate to fill its columns with");
    if (is_path({*query_.pivot}))
      reject(*query_.pivot, "to pivot on regions, name one: LET r = leaf() or LET r = first(path)");
    std::erase(keys.names, pivot);
    std::erase_if(selection_.items, [&](const Shown& item) {
      return item.name == pivot ||
             any(pivot_values_, [&](const Shown& value) { return value.name == item.name; });
    });
    if (selection_.items.empty()) {
      if (keys.path) selection_.items.push_back({{}, "", true});
      for (const Name name : keys.names) selection_.items.push_back({name});
    }
    plan_.steps.emplace_back(PivotPlan{pivot, std::move(keys), pivot_values_, shown_});
  }

  void add_steps() {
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
    add_transform(std::move(after_.plan));
    if (run_columns_) plan_.steps.emplace_back(JoinGlobalsPlan{run_columns_});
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

  const calql::Query& query_;
  Plan& plan_;
  Scope& scope_;
  Flow flow_;
  std::shared_ptr<PresentationPlan> shown_;
  Selection& selection_;
  ExpressionBinder before_;
  ExpressionBinder after_;
  AggregationBinder aggregation_;
  std::vector<std::string> late_names_;
  std::size_t asked_for_ = 0;  ///< of the aggregation's results; the others serve expressions
  bool has_selection_ = false;
  std::vector<Shown> pivot_values_;
  std::shared_ptr<RunColumns> run_columns_;
};

Flow bind_subquery(const calql::Query& query, Plan& plan, Scope& scope,
                   const FormatNeeds& outermost) {
  if (query.format) reject(query.format->word, "a subquery prints nothing, so it takes no FORMAT");
  if (query.pivot)
    reject(*query.pivot,
           "the columns of a PIVOT are known only at the end, so it cannot be in a subquery");
  for (const SelectItem& item : query.select) {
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
  request_context(scope, plan);
  return plan;
}

}  // namespace caliq

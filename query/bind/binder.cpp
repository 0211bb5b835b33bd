#include <fmt/format.h>

#include "query/bind/aggregation_binder.hpp"

namespace caliq {
namespace {

using calql::Comparison;
using calql::SelectItem;
using calql::Word;

Labels labels_of(const SelectItem& item) {
  return {item.alias ? item.alias->text : "", item.unit ? item.unit->text : ""};
}

/// `NOT a<v` asks for a value that is not less, so like `a<v` it fails where there is none.
Comparison opposite(Comparison comparison) {
  switch (comparison) {
    case Comparison::less: return Comparison::greater_or_equal;
    case Comparison::less_or_equal: return Comparison::greater;
    case Comparison::greater: return Comparison::less_or_equal;
    case Comparison::greater_or_equal: return Comparison::less;
    case Comparison::not_equal: return Comparison::equal;
    default: return comparison;
  }
}

class Binder {
 public:
  Binder(const calql::Query& query, Catalog& catalog)
      : query_(query), scope_(catalog, plan_), aggregation_(scope_) {}

  Plan bind(const Destination& destination) {
    PresentationPlan& presentation = plan_.presentation;
    resolve_format(query_, destination, presentation);
    for (const calql::Let& let : query_.lets) bind_let(let);
    for (const calql::Condition& condition : query_.where)
      plan_.transform.filter.parts.push_back(bind_condition(condition));
    find_shown_items();
    if (aggregates_anything()) bind_aggregation();
    bind_selection();
    bind_order();
    if (presentation.selection.is_aggregated) {
      presentation.selection.results = aggregation_.result_names();
      define_results();
      plan_.aggregation = std::move(aggregation_.plan);
      plan_.aggregation->tallies_runs = presentation.needs.globals;
    }
    presentation.drops_empty_runs = !query_.where.empty() && !plan_.aggregation;
    plan_.request.all_columns = presentation.keeps_all_columns && !plan_.aggregation;
    plan_.request.runs = presentation.needs.globals || plan_.request.file;
    return std::move(plan_);
  }

 private:
  Test bind_condition(const calql::Condition& condition) {
    const bool tests_path = is_path(condition.name);
    const Comparison comparison =
        condition.is_negated ? opposite(condition.comparison) : condition.comparison;
    const bool tests_presence = comparison == Comparison::present;
    const std::string& text = condition.name.text;
    const Name name =
        tests_path ? scope_.read_column(text)
                   : scope_.read(text, tests_presence ? Scope::Use::presence : Scope::Use::value);
    if (!tests_path && !(tests_presence && condition.is_negated)) {
      Expectation* expectation = scope_.expect(text);
      if (expectation != nullptr && !tests_presence && !parse_number(condition.value.text))
        expectation->compared_with = condition.value.text;
    }
    const auto some_value = [&](Comparison how) {
      return Test{tests_path ? Test::Kind::path : Test::Kind::value,
                  {},
                  name,
                  {how, condition.value.text},
                  scope_.is_defined(name)};
    };
    const auto negated = [](Test test) { return Test{Test::Kind::negation, {std::move(test)}}; };
    if (comparison == Comparison::not_equal) {
      return {Test::Kind::all,
              {some_value(Comparison::present), negated(some_value(Comparison::equal))}};
    }
    return condition.is_negated && comparison == condition.comparison
               ? negated(some_value(comparison))
               : some_value(comparison);
  }

  void bind_let(const calql::Let& let) {
    const Call<Function> call = resolve_function(let.value);
    Assignment assignment{.function = call.callee, .number = call.factor};
    for (const Word& operand : call.operands)
      assignment.operands.push_back(is_path(operand) ? Name() : scope_.read(operand.text));
    // A function of any number of operands is there for data that lacks some of them.
    if (call.callee->signature.max_operands <= 2 || call.operands.size() == 1) {
      for (const Word& operand : call.operands) {
        if (!is_path(operand)) scope_.expect(operand.text);
      }
    }
    if (call.operands.empty()) assignment.operands.emplace_back();
    if (let.condition) assignment.condition = bind_condition(*let.condition);
    if (scope_.is_defined(scope_.name(let.name.text)))
      reject(let.name, fmt::format("{} is defined twice", let.name.text));
    assignment.name = scope_.define(let.name.text);
    for (const SelectItem& item : query_.select) {
      if (!item.term.is_call && item.term.word.text == let.name.text)
        assignment.labels = labels_of(item);
    }
    plan_.transform.assignments.push_back(std::move(assignment));
  }

  /// As in Caliper, a plain attribute after `*` cancels it.
  void find_shown_items() {
    Selection& selection = plan_.presentation.selection;
    for (const SelectItem& item : query_.select) {
      const Word& word = item.term.word;
      if (item.term.is_call || is_path(word)) continue;
      selection.has_star = is_star(word);
    }
    selection.shows_all = selection.has_star || query_.select.empty();
  }

  [[nodiscard]] bool aggregates_anything() const {
    const auto is_call = [](const auto& item) { return item.term.is_call; };
    return !query_.aggregates.empty() ||
           std::any_of(query_.select.begin(), query_.select.end(), is_call) ||
           std::any_of(query_.order_by.begin(), query_.order_by.end(), is_call);
  }

  void bind_aggregation() {
    plan_.presentation.selection.is_aggregated = true;
    for (const Word& word : query_.group_by) aggregation_.add_key(word);
    if (query_.group_by.empty() && !query_.is_grand_total) group_by_what_is_shown();
    for (const SelectItem& item : query_.select) {
      if (item.term.is_call) aggregation_.add_call(item.term, labels_of(item));
    }
    for (const calql::Term& term : query_.aggregates) aggregation_.add_call(term);
  }

  /// A tree's columns follow this order. As in Caliper, what is worked out from sums comes last.
  void define_results() {
    for (const bool wanted : {false, true}) {
      for (const ResultColumn& result : aggregation_.plan.results) {
        const MeasureSpec* spec =
            result.aggregate != nullptr ? &result.aggregate->measures.front() : nullptr;
        const bool is_derived = spec != nullptr && !spec->helpers.empty() &&
                                spec->quantity->state != StateKind::moments;
        if (is_derived == wanted) scope_.define(result.name.text());
      }
    }
  }

  void group_by_what_is_shown() {
    const PresentationPlan& presentation = plan_.presentation;
    GroupKeys& keys = aggregation_.plan.keys;
    keys.all_nodes = presentation.selection.shows_all || !query_.aggregates.empty() ||
                     presentation.needs.whole_records;
    if (keys.all_nodes) return;
    keys.path = presentation.needs.shows_path;
    std::vector<std::string> shown = presentation.needs.names;
    Plan scratch;
    Scope scratch_scope(scope_.catalog(), scratch);
    AggregationBinder trial(scratch_scope);
    for (const SelectItem& item : query_.select) {
      if (item.term.is_call) trial.add_call(item.term);
    }
    std::erase_if(shown, [&](const std::string& name) {
      return contains(trial.result_names(), scope_.name(name));
    });
    for (const SelectItem& item : query_.select) {
      if (!item.term.is_call && !is_star(item.term.word)) shown.push_back(item.term.word.text);
    }
    for (const std::string& name : shown) aggregation_.add_key({name});
  }

  /// A name among the columns of the result.
  Name result_name(const std::string& text) {
    const Name name = scope_.name(text);
    if (!plan_.presentation.selection.is_aggregated) return scope_.read_expected(text);
    if (!contains(aggregation_.result_names(), name)) scope_.expect(text);
    return name;
  }

  void bind_selection() {
    PresentationPlan& presentation = plan_.presentation;
    Selection& selection = presentation.selection;
    for (const SelectItem& item : query_.select) {
      const Word& word = item.term.word;
      if (item.term.is_call) {
        selection.items.push_back({aggregation_.add_call(item.term), labels_of(item).alias});
      } else if (is_path(word)) {
        selection.items.push_back({{}, labels_of(item).alias, true});
      } else if (!is_star(word)) {
        selection.items.push_back({result_name(word.text), labels_of(item).alias});
      }
    }
    for (const Word& word : query_.excluded) {
      scope_.expect(word.text);
      selection.excluded.push_back(scope_.name(word.text));
      std::erase_if(selection.items,
                    [&](const Shown& item) { return item.name == selection.excluded.back(); });
    }
    const FormatNeeds& needs = presentation.needs;
    presentation.keeps_all_columns =
        needs.whole_records || (selection.shows_all && !needs.ignores_select);
    for (const Shown& item : selection.items) {
      if (!item.is_path && !needs.whole_records) add_once(presentation.named, item.name);
    }
    for (const std::string& name : needs.names) {
      if (name != "path") add_once(presentation.named, result_name(name));
    }
  }

  Name sort_name(const calql::Term& term) {
    Selection& selection = plan_.presentation.selection;
    if (term.is_call) {
      const std::size_t asked_for = aggregation_.plan.results.size();
      const Name name = aggregation_.add_call(term);
      for (std::size_t i = asked_for; i < aggregation_.plan.results.size(); ++i) {
        selection.excluded.push_back(aggregation_.plan.results[i].name);
      }
      return name;
    }
    const std::string& text = term.word.text;
    for (const Shown& item : selection.items) {
      if (item.title() == text) return item.name;
    }
    return is_path(term.word) ? Name() : result_name(text);
  }

  void bind_order() {
    for (const calql::SortKey& key : query_.order_by)
      plan_.presentation.order.push_back({sort_name(key.term), key.is_descending});
  }

  const calql::Query& query_;
  Plan plan_;
  Scope scope_;
  AggregationBinder aggregation_;
};

}  // namespace

Plan bind(const calql::Query& query, Catalog& catalog, const Destination& destination) {
  return Binder(query, catalog).bind(destination);
}

}  // namespace caliq

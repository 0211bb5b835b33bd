#pragma once

#include "query/bind/aggregation_binder.hpp"

namespace caliq {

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
              std::shared_ptr<PresentationPlan> shown);

  Flow bind();

  /// For a subquery, after `bind`.
  Flow hand_on();

 private:
  static constexpr const char* run_number = "run.number";

  static Labels labels_of(const calql::SelectItem& item) {
    return {item.alias ? item.alias->text : "", item.unit ? item.unit->text : ""};
  }

  // What the names in each clause stand for: query_binder.cpp.
  void find_shown_items();
  [[nodiscard]] bool uses_late_name(const calql::Term& term) const;
  [[nodiscard]] bool is_result(const calql::Term& term) const;
  std::vector<const calql::Let*> bind_lets();
  void bind_let(const calql::Let& let, ExpressionBinder& binder);
  [[nodiscard]] bool uses_alias(const calql::Term& term) const;
  Name add_call(const calql::Term& term);
  Name read_result(const std::string& text, Scope::Use use);
  [[nodiscard]] bool is_only_an_operand(const std::string& text) const;
  Name shown_name(const std::string& text);
  Name bind_item(const calql::SelectItem& item);
  void bind_selection();
  void over_the_result(const std::function<void()>& bind);
  void bind_having();
  SortKey bind_sort_key(const calql::SortKey& key);
  void hide_what_was_not_asked_for();

  // What records are grouped by: grouping.cpp.
  [[nodiscard]] bool aggregates_anything() const;
  void bind_key(const calql::Term& key);
  void bind_aggregation();
  void group_by_what_is_shown();
  void group_by_run();

  // The steps that follow from those: steps.cpp.
  void add_transform(TransformPlan transform);
  void add_pivot(GroupKeys keys);
  void add_steps();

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
  std::optional<Scope::Offer> offer_of_input_;  ///< for operands, during `over_the_result`
  std::vector<Shown> pivot_values_;
  std::shared_ptr<RunColumns> run_columns_;
};

}  // namespace caliq

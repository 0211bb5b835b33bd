#pragma once

#include <string>
#include <vector>

#include "query/bind/expressions.hpp"

namespace caliq {

/// Builds the plan of an aggregation from its keys, then its calls.
class AggregationBinder {
 public:
  /// `before` computes the keys and operands that are expressions. Unless it `reads_partials`, the
  /// results of an earlier aggregation are attributes like any other.
  AggregationBinder(Scope& scope, ExpressionBinder& before, bool reads_partials)
      : scope_(scope), before_(before), reads_partials_(reads_partials) {}

  void add_key(const calql::Term& term, const Labels& labels = {});

  /// The name of the call's result. An equal call gives the same one; a result whose usual name is
  /// taken by a key or by another result gets the suffix "#2".
  Name add_call(const calql::Term& term, const Labels& labels = {});

  /// The names that the calls so far define, helpers included.
  [[nodiscard]] std::vector<Name> result_names() const;

  /// Tells the scope of those names, in the order of a tree's columns.
  void define_results();

  AggregationPlan plan;

 private:
  using Operands = std::vector<std::string>;

  std::size_t measure_for(const MeasureSpec& spec, const std::string& operand, Name companion);
  std::vector<MeasureSource> sources_for(const MeasureSpec& spec, const std::string& operand);
  void add_helpers(const Aggregate& aggregate, const Operands& operands,
                   const std::vector<std::size_t>& measures);
  [[nodiscard]] bool is_taken(Name name) const;

  Scope& scope_;
  ExpressionBinder& before_;
  bool reads_partials_;
};

/// The name of the call's result, unless that is taken.
std::string usual_name(const Call<Aggregate>& call);

}  // namespace caliq

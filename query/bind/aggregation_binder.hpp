#pragma once

#include <string>
#include <vector>

#include "query/bind/calls.hpp"
#include "query/bind/scope.hpp"

namespace caliq {

/// Builds the plan of an aggregation from its keys, then its calls.
class AggregationBinder {
 public:
  explicit AggregationBinder(Scope& scope) : scope_(scope) {}

  void add_key(const calql::Word& word);

  /// The name of the call's result. An equal call gives the same one; a result whose usual name is
  /// taken by a key or by another result gets the suffix "#2".
  Name add_call(const calql::Term& term, const Labels& labels = {});

  /// The names that the calls so far define, helpers included.
  [[nodiscard]] std::vector<Name> result_names() const;

  AggregationPlan plan;

 private:
  std::size_t measure_for(const MeasureSpec& spec, const std::string& operand);
  std::vector<MeasureSource> sources_for(const MeasureSpec& spec, const std::string& operand);
  void add_helpers(const Call<Aggregate>& call, const std::vector<std::size_t>& measures);
  [[nodiscard]] bool is_taken(Name name) const;

  Scope& scope_;
};

}  // namespace caliq

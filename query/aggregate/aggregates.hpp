#pragma once

// The aggregate functions, each described once: what it measures, and how its result follows from
// that. To add one, add a row to `aggregates()`.

#include <span>
#include <string_view>
#include <vector>

#include "query/aggregate/accumulator.hpp"
#include "query/expression/functions.hpp"

namespace caliq {

/// Something that is accumulated over an attribute x, and the columns in which an earlier
/// aggregation may have left it. Those are named by a prefix to x, and the first that a record
/// has is used in place of x.
struct Quantity {
  StateKind state;
  std::vector<std::vector<std::string_view>> partials;
  /// The same, for values that already include everything below the record's path.
  std::vector<std::string_view> inclusive_partials = {};
};

struct MeasureSpec {
  const Quantity* quantity;
  std::size_t operand = 0;
  bool is_inclusive = false;
  /// Prefixes under which its parts are written beside the result, to be aggregated again.
  std::vector<std::string_view> helpers = {};
};

struct Measured {
  std::array<Parts, 2> parts;  ///< for each measure
  double total = 0;            ///< of the first measure, over all groups
  double factor = 1;
};

struct Aggregate {
  Signature signature;
  std::string_view
      prefix;  ///< of the result's name; "{}" is the factor, and the operands follow, joined by "/"
  std::vector<MeasureSpec> measures;
  Value (*finish)(const Measured& measured);
  bool helpers_follow_result = false;
  double default_factor = 1;
  bool needs_total = false;
};

std::span<const Aggregate> aggregates();

}  // namespace caliq

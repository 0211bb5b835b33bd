#pragma once

#include <array>
#include <string>

#include "calql/ast.hpp"
#include "format/reader.hpp"
#include "query/expression/pattern.hpp"
#include "query/lookup.hpp"

namespace caliq {

/// A test of one value against a literal. The literal keeps its exact value whatever the value's
/// type: `x>99.5` and `x>1e4` work on integers.
class Predicate {
 public:
  /// One that every value passes.
  Predicate() : Predicate(calql::Comparison::present, "") {}

  /// Throws an Error without a location if the literal is a pattern, and not valid.
  Predicate(calql::Comparison comparison, std::string literal);

  /// One that no text passes, whatever it spells.
  static Predicate any_number();

  [[nodiscard]] bool passes(Value value) const;
  [[nodiscard]] bool passes(std::string_view text) const;

  /// Sets the marks of the values that pass, and leaves the others as they are.
  void mark(Column column, std::span<std::uint8_t> marks) const;

  /// False only if no value in the range passes.
  [[nodiscard]] bool may_pass(const ValueRange& range) const;

  [[nodiscard]] bool passes_everything() const { return comparison_ == calql::Comparison::present; }

 private:
  /// The values of one type that pass, both ends included. Empty if `low` is none.
  struct Interval {
    Value low;
    Value high;
  };

  [[nodiscard]] Interval interval_for(Type type) const;

  calql::Comparison comparison_;
  std::string literal_;
  Pattern pattern_;
  bool takes_text_ = true;
  std::array<Interval, static_cast<std::size_t>(Type::none) + 1> intervals_;
};

}  // namespace caliq

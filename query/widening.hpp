#pragma once

#include "format/catalog.hpp"

namespace caliq {

/// Finds the one type that holds all of some values, for a name with several definitions.
class Widening {
 public:
  void add(Value value) {
    types_ |= 1U << static_cast<unsigned>(value.type);
    if (value.cell >> 63 != 0) with_top_bit_ |= 1U << static_cast<unsigned>(value.type);
  }

  void add(const Widening& other) {
    types_ |= other.types_;
    with_top_bit_ |= other.with_top_bit_;
  }

  /// Integers widen to doubles, and any other mixture to text. None if no value was added.
  [[nodiscard]] Type type() const;

 private:
  unsigned types_ = 0;
  unsigned with_top_bit_ = 0;
};

/// `value` as a number of the type that a Widening chose; any other value as it is.
inline Value widen_number(Value value, Type type) {
  if (value.type == type || !is_number(value.type) || !is_number(type)) return value;
  return type == Type::real ? Value::of(value.real()) : Value{type, value.cell};
}

/// `value` in the type that a Widening chose, with text in the catalog.
Value widen(Value value, Type type, Catalog::Editor& editor);

}  // namespace caliq

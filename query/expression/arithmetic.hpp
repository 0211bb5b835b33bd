#pragma once

#include "query/expression/functions.hpp"

namespace caliq {

// The four operators. Integers stay exact where the result fits; division is always real. A
// record gets nothing where it divides by 0, or where an operand is text that spells no number.

Computed plus(const Arguments& arguments);
Computed minus(const Arguments& arguments);
Computed times(const Arguments& arguments);
Computed divided(const Arguments& arguments);

/// Doubles, from a column that is not text.
void divide(Column column, double divisor, std::span<Cell> quotients);

/// Text counts as the number that it spells, and else as 0.
Column as_reals(Column column, std::size_t size, Arena& arena);

inline double real_at(Column reals, std::size_t index) {
  return std::bit_cast<double>(reals.cells[index]);
}

constexpr bool is_integer(Type type) {
  return type == Type::int64 || type == Type::uint64;
}

}  // namespace caliq

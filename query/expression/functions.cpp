#include "query/expression/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "query/demangle.hpp"
#include "query/expression/arithmetic.hpp"

namespace caliq {
namespace {

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

template <class Compute>
Column compute_each(Type type, const Arguments& arguments, const Compute& compute) {
  Cell* cells = arguments.arena.allocate<Cell>(arguments.size);
  for (std::size_t i = 0; i < arguments.size; ++i) cells[i] = std::bit_cast<Cell>(compute(i));
  return {type, cells};
}

Column as_reals(Column column, const Arguments& arguments) {
  return caliq::as_reals(column, arguments.size, arguments.arena);
}

Computed ratio(const Arguments& arguments) {
  if (!arguments.operands[0] || !arguments.operands[1]) return {};
  const Column above = as_reals(arguments.operands[0], arguments);
  const Column below = as_reals(arguments.operands[1], arguments);
  const double factor = arguments.number.real();
  auto* present = arguments.arena.allocate<std::uint8_t>(arguments.size);
  for (std::size_t i = 0; i < arguments.size; ++i)
    present[i] = std::abs(real_at(below, i)) > 0 ? 1 : 0;
  return {
      compute_each(Type::real, arguments,
                   [&](std::size_t i) { return factor * (real_at(above, i) / real_at(below, i)); }),
      present};
}

Computed scale(const Arguments& arguments) {
  if (!arguments.operands[0]) return {};
  const Column reals = as_reals(arguments.operands[0], arguments);
  const double factor = arguments.number.real();
  return {compute_each(Type::real, arguments,
                       [&](std::size_t i) { return factor * real_at(reals, i); })};
}

Computed truncate(const Arguments& arguments) {
  const Column column = arguments.operands[0];
  const double step = std::abs(arguments.number.real());
  if (!column || step == 0) return {column};
  if (is_integer(column.type) && step == std::floor(step) && step < 0x1p63) {
    const auto whole = static_cast<std::int64_t>(step);
    const auto round = [&](auto type) {
      using Integer = decltype(type);
      return compute_each(column.type, arguments, [&](std::size_t i) {
        const auto value = static_cast<Integer>(column.cells[i]);
        return value - value % static_cast<Integer>(whole);
      });
    };
    return {column.type == Type::int64 ? round(std::int64_t()) : round(std::uint64_t())};
  }
  const Column reals = as_reals(column, arguments);
  return {compute_each(Type::real, arguments, [&](std::size_t i) {
    return real_at(reals, i) - std::fmod(real_at(reals, i), step);
  })};
}

Computed first(const Arguments& arguments) {
  for (const Column& operand : arguments.operands) {
    if (operand) return {operand};
  }
  return {};
}

Computed sum(const Arguments& arguments) {
  Computed total;
  for (Column operand : arguments.operands) {
    if (is_text(operand.type)) operand = as_reals(operand, arguments);
    if (!operand) continue;
    const std::array both{total.column, operand};
    total = total.column ? plus({both, {}, arguments.size, arguments.arena}) : Computed{operand};
    if (total.outliers != nullptr) break;
  }
  return total;
}

Computed demangled(const Arguments& arguments) {
  const Column names = arguments.operands[0];
  if (names.type != Type::string) return {names};
  Cell result = 0;
  return {compute_each(Type::string, arguments, [&](std::size_t i) {
    if (i == 0 || names.cells[i] != names.cells[i - 1])
      result = store_text(arguments.arena, demangle(names[i].text()));
    return result;
  })};
}

// An operand is the innermost value already, and the binder makes that of the path the default.
constexpr auto leaf = first;

constexpr std::array table{
    Function{{"ratio", "a, b[, k]", 2, 2, Factor::optional, "k * a / b; nothing where b is 0"},
             ratio},
    Function{{"scale", "a, k", 1, 1, Factor::required, "k * a"}, scale},
    Function{{"truncate", "a[, step]", 1, 1, Factor::optional,
              "a rounded towards zero to a multiple of step"},
             truncate},
    Function{{"first", "a, ...", 1, any_number, Factor::none, "the first operand that is present"},
             first},
    Function{
        {"sum", "a, ...", 1, any_number, Factor::none, "the sum of the operands that are present"},
        sum},
    Function{{"leaf", "[a]", 0, 1, Factor::none, "the innermost value of a, or of the path"}, leaf},
    Function{{"demangle", "[a]", 0, 1, Factor::none,
              "leaf(a), with a C++ symbol as its source spells it"},
             demangled},
};

constexpr std::array operator_table{
    Function{{"+", "a, b", 2, 2, Factor::none, ""}, plus},
    Function{{"-", "a, b", 2, 2, Factor::none, ""}, minus},
    Function{{"*", "a, b", 2, 2, Factor::none, ""}, times},
    Function{{"/", "a, b", 2, 2, Factor::none, ""}, divided},
};

}  // namespace

std::span<const Function> functions() {
  return table;
}

std::span<const Function> operators() {
  return operator_table;
}

}  // namespace caliq

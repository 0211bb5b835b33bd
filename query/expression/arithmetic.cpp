#include "query/expression/arithmetic.hpp"

#include <array>
#include <functional>

#include "format/support/hot_loop.hpp"

namespace caliq {
namespace {

/// Clears the marks of the records whose text spells no number.
void mark_numbers(Column column, const Arguments& arguments, std::uint8_t*& present) {
  if (!is_text(column.type)) return;
  if (present == nullptr) present = arguments.arena.filled<std::uint8_t>(arguments.size, 1);
  for (std::size_t i = 0; i < arguments.size; ++i)
    if (!parse_number(column[i].text())) present[i] = 0;
}

template <class Operation>
Computed on_reals(const Arguments& arguments, const Operation& operation,
                  std::uint8_t* present = nullptr) {
  for (const Column operand : arguments.operands) mark_numbers(operand, arguments, present);
  const Column a = as_reals(arguments.operands[0], arguments.size, arguments.arena);
  const Column b = as_reals(arguments.operands[1], arguments.size, arguments.arena);
  Cell* cells = arguments.arena.allocate<Cell>(arguments.size);
  for (std::size_t i = 0, size = arguments.size; i < size; ++i)
    cells[i] = std::bit_cast<Cell>(operation(real_at(a, i), real_at(b, i)));
  return {{Type::real, cells}, present};
}

/// Marks the results that do not fit in a `Result`; gives no column if none does. `overflows` is
/// one of the compiler's built-ins.
template <class Result, class Overflows>
Computed on_integers(const Arguments& arguments, const Overflows& overflows) {
  const Column a = arguments.operands[0];
  const Column b = arguments.operands[1];
  Cell* cells = arguments.arena.allocate<Cell>(arguments.size);
  auto* marks = arguments.arena.allocate<std::uint8_t>(arguments.size);
  std::size_t failures = 0;
  const auto run = [&](auto left, auto right) {
    for (std::size_t i = 0, size = arguments.size; i < size; ++i) {
      Result result = 0;
      failures += marks[i] = overflows(static_cast<decltype(left)>(a.cells[i]),
                                       static_cast<decltype(right)>(b.cells[i]), &result)
                                 ? 1
                                 : 0;
      cells[i] = static_cast<Cell>(result);
    }
  };
  const auto with_left = [&](auto left) {
    b.type == Type::int64 ? run(left, std::int64_t()) : run(left, std::uint64_t());
  };
  a.type == Type::int64 ? with_left(std::int64_t()) : with_left(std::uint64_t());
  if (failures == arguments.size) return {};
  return {{Value::of(Result()).type, cells}, nullptr, failures > 0 ? marks : nullptr};
}

/// In the first of int, uint and double that holds the result.
template <class Overflows, class Operation>
Computed exactly(const Arguments& arguments, const Overflows& overflows,
                 const Operation& operation) {
  const Column a = arguments.operands[0];
  const Column b = arguments.operands[1];
  if (!a || !b) return {};
  if (is_integer(a.type) && is_integer(b.type)) {
    if (const Computed result = on_integers<std::int64_t>(arguments, overflows); result.column)
      return result;
    if (const Computed result = on_integers<std::uint64_t>(arguments, overflows); result.column)
      return result;
  }
  return on_reals(arguments, operation);
}

CALIQ_HOT_LOOP void convert(Column column, double divisor, std::span<Cell> results) {
  const Cell* __restrict cells = column.cells;
  Cell* __restrict out = results.data();
  const std::size_t size = results.size();
  Cell bits = 0;
  for (std::size_t i = 0; column.type != Type::real && i < size; ++i) bits |= cells[i];
  const auto each = [&](const auto& real) {
    for (std::size_t i = 0; divisor == 1 && i < size; ++i)
      out[i] = std::bit_cast<Cell>(real(cells[i]));
    for (std::size_t i = 0; divisor != 1 && i < size; ++i)
      out[i] = std::bit_cast<Cell>(real(cells[i]) / divisor);
  };
  if (column.type == Type::real) return each([](Cell cell) { return std::bit_cast<double>(cell); });
  // AVX2 cannot convert 64-bit integers, but below 2^52 they are the low bits of a double.
  if (bits >> 52 == 0)
    return each([](Cell cell) {
      return std::bit_cast<double>(cell | std::bit_cast<Cell>(0x1p52)) - 0x1p52;
    });
  each([type = column.type](Cell cell) { return Value{type, cell}.real(); });
}

}  // namespace

Computed plus(const Arguments& arguments) {
  return exactly(
      arguments, [](auto a, auto b, auto* sum) { return __builtin_add_overflow(a, b, sum); },
      std::plus());
}

Computed minus(const Arguments& arguments) {
  return exactly(
      arguments,
      [](auto a, auto b, auto* difference) { return __builtin_sub_overflow(a, b, difference); },
      std::minus());
}

Computed times(const Arguments& arguments) {
  return exactly(
      arguments,
      [](auto a, auto b, auto* product) { return __builtin_mul_overflow(a, b, product); },
      std::multiplies());
}

Computed divided(const Arguments& arguments) {
  if (!arguments.operands[0] || !arguments.operands[1]) return {};
  const std::array operands{arguments.operands[0],
                            as_reals(arguments.operands[1], arguments.size, arguments.arena)};
  std::uint8_t* present = nullptr;
  const Cell* divisors = operands[1].cells;
  std::size_t zeros = 0;
  for (std::size_t i = 0, size = arguments.size; i < size; ++i)
    zeros += divisors[i] << 1 == 0 ? 1 : 0;
  if (zeros > 0) present = arguments.arena.allocate<std::uint8_t>(arguments.size);
  for (std::size_t i = 0; zeros > 0 && i < arguments.size; ++i)
    present[i] = divisors[i] << 1 != 0 ? 1 : 0;
  return on_reals({operands, {}, arguments.size, arguments.arena}, std::divides(), present);
}

void divide(Column column, double divisor, std::span<Cell> quotients) {
  convert(column, divisor, quotients);
}

Column as_reals(Column column, std::size_t size, Arena& arena) {
  if (column.type == Type::real) return column;
  Cell* cells = arena.allocate<Cell>(size);
  for (std::size_t i = 0; is_text(column.type) && i < size; ++i)
    cells[i] = Value::of(parse_number(column[i].text()).real()).cell;
  if (!is_text(column.type)) convert(column, 1, {cells, size});
  return {Type::real, cells};
}

}  // namespace caliq

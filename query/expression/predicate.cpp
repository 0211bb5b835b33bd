#include "query/expression/predicate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace caliq {
namespace {

using calql::Comparison;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The closed interval that passes, given the nearest values at or around the literal.
template <class T>
std::pair<T, T> passing(Comparison comparison, T lowest, T below, T floor, T ceiling, T above,
                        T highest) {
  switch (comparison) {
    case Comparison::less: return {lowest, below};
    case Comparison::less_or_equal: return {lowest, floor};
    case Comparison::greater: return {above, highest};
    case Comparison::greater_or_equal: return {ceiling, highest};
    default: return {ceiling, floor};
  }
}

template <class T>
void mark_between(const Cell* cells, Cell low_cell, Cell high_cell, std::span<std::uint8_t> marks) {
  const auto low = std::bit_cast<T>(low_cell);
  const auto high = std::bit_cast<T>(high_cell);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto value = std::bit_cast<T>(cells[i]);
    marks[i] |= static_cast<std::uint8_t>((low <= value) & (value <= high));
  }
}

}  // namespace

Predicate::Predicate(Comparison comparison, std::string literal)
    : comparison_(comparison), literal_(std::move(literal)) {
  if (comparison == Comparison::like) pattern_ = like_pattern(literal_);
  if (comparison == Comparison::matches) pattern_ = regular_expression(literal_);
  for (const Type type :
       {Type::int64, Type::uint64, Type::address, Type::real, Type::boolean, Type::type}) {
    intervals_.at(static_cast<std::size_t>(type)) = interval_for(type);
  }
}

Predicate Predicate::any_number() {
  Predicate predicate(Comparison::greater_or_equal, "-inf");
  predicate.takes_text_ = false;
  return predicate;
}

Predicate::Interval Predicate::interval_for(Type type) const {
  const auto own_cell = parse_cell(type, literal_);
  const Value literal = own_cell          ? Value{type, *own_cell}
                        : is_number(type) ? parse_number(literal_)
                                          : Value();
  if (!literal) return {};
  const double real = literal.real();
  if (std::isnan(real)) return {};
  if (type == Type::real) {
    if (std::isinf(real) && comparison_ == (real > 0 ? Comparison::greater : Comparison::less))
      return {};
    const auto [low, high] = passing(comparison_, -infinity, std::nextafter(real, -infinity), real,
                                     real, std::nextafter(real, infinity), infinity);
    return {Value::of(low), Value::of(high)};
  }
  const double bounded = std::clamp(real, -0x1p65, 0x1p65);
  const bool is_whole = literal.type != Type::real;
  const auto floor = is_whole ? literal.integer() : static_cast<__int128_t>(std::floor(bounded));
  const auto ceiling = is_whole ? floor : static_cast<__int128_t>(std::ceil(bounded));
  const __int128_t lowest = type == Type::int64 ? std::numeric_limits<std::int64_t>::min() : 0;
  const __int128_t highest = lowest + std::numeric_limits<std::uint64_t>::max();
  auto [low, high] = passing(comparison_, lowest, ceiling - 1, floor, ceiling, floor + 1, highest);
  low = std::max(low, lowest);
  high = std::min(high, highest);
  if (low > high) return {};
  return {{type, static_cast<Cell>(low)}, {type, static_cast<Cell>(high)}};
}

bool Predicate::passes(std::string_view text) const {
  if (!takes_text_) return false;
  switch (comparison_) {
    case Comparison::equal: return text == literal_;
    case Comparison::less: return text < literal_;
    case Comparison::less_or_equal: return text <= literal_;
    case Comparison::greater: return text > literal_;
    case Comparison::greater_or_equal: return text >= literal_;
    default: return !pattern_ || pattern_(text);
  }
}

bool Predicate::passes(Value value) const {
  std::uint8_t passed = 0;
  mark({value.type, &value.cell}, {&passed, 1});
  return passed != 0;
}

void Predicate::mark(Column column, std::span<std::uint8_t> marks) const {
  if (passes_everything()) {
    std::ranges::fill(marks, 1);
    return;
  }
  if (is_text(column.type) || pattern_) {
    bool passed = false;
    for (std::size_t i = 0; i < marks.size(); ++i) {
      if (i == 0 || column.cells[i] != column.cells[i - 1])
        passed = is_text(column.type) ? passes(column[i].text()) : passes(to_string(column[i]));
      marks[i] |= static_cast<std::uint8_t>(passed);
    }
    return;
  }
  const auto [low, high] = intervals_.at(static_cast<std::size_t>(column.type));
  if (!low) return;
  switch (column.type) {
    case Type::int64: return mark_between<std::int64_t>(column.cells, low.cell, high.cell, marks);
    case Type::real: return mark_between<double>(column.cells, low.cell, high.cell, marks);
    default: return mark_between<std::uint64_t>(column.cells, low.cell, high.cell, marks);
  }
}

bool Predicate::may_pass(const ValueRange& range) const {
  if (passes_everything() || pattern_ || !range.min) return true;
  const auto [low, high] = intervals_.at(static_cast<std::size_t>(range.min.type));
  return low && compare(low, range.max) <= 0 && compare(range.min, high) <= 0;
}

}  // namespace caliq

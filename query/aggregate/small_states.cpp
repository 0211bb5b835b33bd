// The states that are a few numbers for each group.

#include <cmath>
#include "query/aggregate/states.hpp"

namespace caliq {
namespace {

std::uint64_t as_count(Value value) {
  if (value.type != Type::real) return value.integer() > 0 ? value.cell : 0;
  return value.real() >= 0 && value.real() < 0x1p64 ? static_cast<std::uint64_t>(value.real()) : 0;
}

int sign_of(std::partial_ordering order) {
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0;
}

/// A sum that carries its rounding error along, so that it hardly depends on the order of its
/// terms.
struct CompensatedSum {
  double sum = 0;
  double error = 0;

  void add(double term) {
    const double next = sum + term;
    const double taken = next - sum;
    error += (sum - (next - taken)) + (term - taken);
    sum = next;
  }

  void add(const CompensatedSum& other) {
    add(other.sum);
    error += other.error;
  }

  [[nodiscard]] double value() const { return std::isfinite(sum) ? sum + error : sum; }
};

struct Count {
  std::uint64_t count = 0;
  bool is_set = false;

  void visit_fields(auto& visit) { visit(count, is_set); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t end) {
    is_set = true;
    if (!operands.is_partial) count += end - begin;
    for (std::uint32_t i = begin; operands.is_partial && i < end; ++i) {
      count += as_count(operands.columns[0][i]);
    }
  }

  void merge(const Count& other) {
    count += other.count;
    is_set |= other.is_set;
  }

  [[nodiscard]] Parts finish() const { return is_set ? Parts{Value::of(count)} : Parts(); }
};

/// Integers are added exactly, apart from doubles.
struct Total {
  __int128_t integers = 0;
  CompensatedSum reals;
  std::uint64_t count = 0;
  bool is_set = false;
  bool has_signed = false;
  bool has_reals = false;

  void visit_fields(auto& visit) {
    visit(integers, reals.sum, reals.error, count, is_set, has_signed, has_reals);
  }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t end) {
    const Column column = operands.columns[0];
    is_set = true;
    has_signed |= column.type == Type::int64;
    has_reals |= column.type == Type::real;
    visit_numbers(column, [&](const auto& at) {
      if constexpr (std::is_same_v<decltype(at(0)), double>) {
        CompensatedSum sum = reals;
        for (std::uint32_t i = begin; i < end; ++i) sum.add(at(i));
        reals = sum;
      } else {
        __int128_t sum = 0;
        for (std::uint32_t i = begin; i < end; ++i) sum += at(i);
        integers += sum;
      }
    });
    const Column counts = operands.columns[1];
    if (!counts) count += end - begin;
    for (std::uint32_t i = begin; counts && i < end; ++i) count += as_count(counts[i]);
  }

  void merge(const Total& other) {
    integers += other.integers;
    reals.add(other.reals);
    count += other.count;
    is_set |= other.is_set;
    has_signed |= other.has_signed;
    has_reals |= other.has_reals;
  }

  [[nodiscard]] Value sum() const {
    for (const Type type : {has_signed ? Type::int64 : Type::uint64, Type::uint64}) {
      const Value narrow{type, static_cast<Cell>(integers)};
      if (!has_reals && narrow.integer() == integers) return narrow;
    }
    CompensatedSum all = reals;
    all.add(static_cast<double>(integers));
    return Value::of(all.value());
  }

  [[nodiscard]] Parts finish() const { return is_set ? Parts{sum(), Value::of(count)} : Parts(); }
};

/// NaN is the result only if there is nothing else.
template <class Better>
struct Extreme {
  Value value;

  void visit_fields(auto& visit) { visit(value); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t end) {
    const Column column = operands.columns[0];
    if (is_text(column.type)) {
      for (std::uint32_t i = begin; i < end; ++i) merge({column[i]});
      return;
    }
    visit_numbers(column, [&](const auto& at) {
      while (begin + 1 < end && std::isnan(at(begin))) ++begin;
      auto best = at(begin);
      for (std::uint32_t i = begin + 1; i < end; ++i) best = Better()(at(i), best) ? at(i) : best;
      const auto known = std::bit_cast<decltype(best)>(value.cell);
      if (value.type != column.type || std::isnan(known))
        return merge({{column.type, std::bit_cast<Cell>(best)}});
      value.cell = std::bit_cast<Cell>(Better()(best, known) ? best : known);
    });
  }

  void merge(const Extreme& other) {
    if (!other.value) return;
    const int sign = sign_of(compare(other.value, value));
    if (!value || Better()(sign, 0) || (value.type == Type::real && std::isnan(value.real()))) {
      value = other.value;
    }
  }

  [[nodiscard]] Parts finish() const { return {value}; }
};

struct FirstPosition {
  std::uint64_t position = Position::never;

  void visit_fields(auto& visit) { visit(Position{position}); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t /*end*/) {
    merge({operands.position(begin)});
  }

  void merge(const FirstPosition& other) { position = std::min(position, other.position); }

  [[nodiscard]] Parts finish() const {
    return position != Position::never ? Parts{Value::of(position)} : Parts();
  }
};

struct Earliest {
  Value value;
  std::uint64_t position = Position::never;

  void visit_fields(auto& visit) { visit(value, Position{position}); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t /*end*/) {
    merge({operands.columns[0][begin], operands.position(begin)});
  }

  void merge(const Earliest& other) {
    if (other.position < position) *this = other;
  }

  [[nodiscard]] Parts finish() const { return {value}; }
};

/// Of records that tie, the earliest counts.
template <class Better>
struct AtExtreme {
  Value key;
  Value value;
  std::uint64_t position = 0;

  void visit_fields(auto& visit) { visit(key, value, Position{position}); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t end) {
    Extreme<Better> extreme;
    extreme.add(operands, begin, end);
    const Column keys = operands.columns[0];
    while (begin < end && keys[begin] != extreme.value) ++begin;
    if (std::is_eq(compare(extreme.value, extreme.value)))
      merge({extreme.value, operands.columns[1][begin], operands.position(begin)});
  }

  void merge(const AtExtreme& other) {
    if (!other.key) return;
    const int sign = sign_of(compare(other.key, key));
    if (!key || Better()(sign, 0) || (sign == 0 && other.position < position)) *this = other;
  }

  [[nodiscard]] Parts finish() const { return {value}; }
};

/// Keeps squared distances from the mean, which unlike a sum of squares does not cancel. The mean
/// is kept relative to the first value, so that large values do not cost it its precision.
struct Moments {
  std::uint64_t count = 0;
  double origin = 0;
  double mean = 0;
  double distances = 0;

  void visit_fields(auto& visit) { visit(count, origin, mean, distances); }

  void add(const Operands& operands, std::uint32_t begin, std::uint32_t end) {
    const auto& [values, counts, variances] = operands.columns;
    for (std::uint32_t i = begin; operands.is_partial && i < end; ++i) {
      const double size = counts[i].real();
      merge({as_count(counts[i]), values[i].real() / size, 0, variances[i].real() * size});
    }
    if (operands.is_partial) return;
    visit_numbers(values, [&](const auto& at) {
      const auto first = static_cast<double>(at(begin));
      double sum = 0;
      for (std::uint32_t i = begin; i < end; ++i) sum += static_cast<double>(at(i)) - first;
      const double middle = sum / (end - begin);
      double squares = 0;
      for (std::uint32_t i = begin; i < end; ++i) {
        const double distance = (static_cast<double>(at(i)) - first) - middle;
        squares += distance * distance;
      }
      merge({end - begin, first, middle, squares});
    });
  }

  /// Chan, Golub and LeVeque's pairwise update.
  void merge(const Moments& other) {
    if (count == 0)
      *this = other;
    else if (other.count > 0) {
      const double shift = (other.origin - origin) + (other.mean - mean);
      const double share =
          static_cast<double>(other.count) / static_cast<double>(count + other.count);
      distances += other.distances + shift * shift * static_cast<double>(count) * share;
      mean += shift * share;
      count += other.count;
    }
  }

  [[nodiscard]] Parts finish() const {
    if (count == 0) return {};
    const auto size = static_cast<double>(count);
    const double sum = origin * size + mean * size;
    return {Value::of(sum), Value::of(distances + sum * sum / size), Value::of(count),
            Value::of(distances / size)};
  }
};

}  // namespace

constinit const StateKind StateKind::count{make_states<Count>, true};
constinit const StateKind StateKind::total{make_states<Total>, true};
constinit const StateKind StateKind::minimum{make_states<Extreme<std::less<>>>, false};
constinit const StateKind StateKind::maximum{make_states<Extreme<std::greater<>>>, false};
constinit const StateKind StateKind::first_position{make_states<FirstPosition>, false};
constinit const StateKind StateKind::earliest{make_states<Earliest>, false};
constinit const StateKind StateKind::moments{make_states<Moments>, true};
constinit const StateKind StateKind::at_minimum{make_states<AtExtreme<std::less<>>>, false};
constinit const StateKind StateKind::at_maximum{make_states<AtExtreme<std::greater<>>>, false};

}  // namespace caliq

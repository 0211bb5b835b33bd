#include "format/compact/decimals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "format/compact/wire.hpp"

namespace caliq::compact {
namespace {

/// Powers of ten up to 22 and integers below 2^53 are exact doubles, so their quotient is the same
/// on every machine.
constexpr Cell largest_scale = 22;
constexpr double digit_limit = 0x1p53;

constexpr auto powers_of_ten = [] {
  std::array<double, largest_scale + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

Cell to_double(std::int64_t digits, Cell scale) {
  return std::bit_cast<Cell>(static_cast<double>(digits) / powers_of_ten[scale]);
}

struct Decimal {
  std::int64_t digits;
  Cell scale;
};

/// With as few digits as possible; its scale is `raw_bits` if there is none.
Decimal to_decimal(Cell bits) {
  const auto value = std::bit_cast<double>(bits);
  const Decimal raw{static_cast<std::int64_t>(bits), raw_bits};
  if (!(std::abs(value) < digit_limit)) return raw;
  // 2^e is at least 10^(0.301 e); start where the product stays well inside 53 bits.
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1022;
  for (const int room : {50, 53}) {
    const auto scale =
        std::min(static_cast<Cell>(std::max(room - exponent, 0) * 301 / 1000), largest_scale);
    const double scaled = value * powers_of_ten[scale];
    Decimal decimal{static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled)), scale};
    if (to_double(decimal.digits, scale) != bits) continue;
    const auto strip = [&](std::int64_t power, Cell zeros) {
      if (decimal.scale >= zeros && decimal.digits % power == 0)
        decimal = {decimal.digits / power, decimal.scale - zeros};
    };
    strip(10'000'000'000'000'000, 16);
    strip(100'000'000, 8);
    strip(10'000, 4);
    strip(100, 2);
    strip(10, 1);
    return to_double(decimal.digits, decimal.scale) == bits ? decimal : raw;
  }
  return raw;
}

/// Computed values pass for decimals now and then, which only disturbs their byte planes.
bool mostly_decimal(std::span<const Cell> values) {
  std::size_t tried = 0;
  std::size_t failed = 0;
  for (std::size_t i = 0; i < values.size(); i += values.size() / 64 + 1, ++tried) {
    failed += to_decimal(values[i]).scale == raw_bits ? 1 : 0;
  }
  return failed * 4 <= tried;
}

/// Values printed with a fixed number of decimals differ in scale only by their trailing zeros.
/// With those put back the scales are free, and differences between values mean something.
void share_scale_if_cheap(std::span<Cell> digits, std::span<Cell> scales) {
  Cell shared = 0;
  for (const Cell scale : scales) shared = scale != raw_bits ? std::max(shared, scale) : shared;
  std::size_t added_digits = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (scales[i] == raw_bits || digits[i] == 0) continue;
    added_digits += shared - scales[i];
    if (std::abs(static_cast<double>(static_cast<std::int64_t>(digits[i]))) *
            powers_of_ten[shared - scales[i]] >=
        digit_limit)
      return;
  }
  if (added_digits > digits.size()) return;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (scales[i] == raw_bits) continue;
    if (digits[i] != 0) digits[i] *= static_cast<Cell>(powers_of_ten[shared - scales[i]]);
    scales[i] = shared;
  }
}

}  // namespace

void split_decimals(std::span<Cell> values, std::span<Cell> scales) {
  if (!mostly_decimal(values)) {
    std::ranges::fill(scales, raw_bits);
    return;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Decimal decimal = to_decimal(values[i]);
    values[i] = static_cast<Cell>(decimal.digits);
    scales[i] = decimal.scale;
  }
  share_scale_if_cheap(values, scales);
}

void join_decimals(std::span<const Cell> digits, std::span<const Cell> scales, Cell* values) {
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (scales[i] > raw_bits) malformed("a scale is unknown");
    values[i] = scales[i] == raw_bits ? digits[i]
                                      : to_double(static_cast<std::int64_t>(digits[i]), scales[i]);
  }
}

}  // namespace caliq::compact

#pragma once

// Microseconds in decimal as nanoseconds, exactly: a double has too few digits for a date.

#include <cstdint>
#include <optional>
#include <string_view>

namespace caliq::trace_event {

// Between these, no sum or difference of two times overflows.
inline constexpr std::int64_t least_microseconds = -1'000'000'000'000'000;
inline constexpr std::int64_t most_microseconds = 4'000'000'000'000'000;

struct Decimal {
  std::size_t length = 0;
  std::int64_t nanoseconds = 0;
};

/// The number at the start of `text`, up to any exponent. Its length is 0 if it has a sign, is out
/// of range, or is not JSON.
inline Decimal leading_decimal(std::string_view text) {
  constexpr std::size_t most_digits = 17;
  std::size_t at = 0;
  const auto is_digit = [&] { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  std::int64_t time = 0;
  for (; is_digit() && at < most_digits; ++at) time = time * 10 + (text[at] - '0');
  if (at == 0 || (at > 1 && text[0] == '0') || time > most_microseconds) return {};
  time *= 1000;
  if (at == text.size() || text[at] != '.') return {at, time};
  ++at;
  if (!is_digit()) return {};
  for (const int scale : {100, 10, 1}) {
    if (is_digit()) time += std::int64_t{text[at++] - '0'} * scale;
  }
  time += static_cast<int>(is_digit() && text[at] >= '5');
  while (is_digit()) ++at;
  return {at, time};
}

/// Gives nothing for text that is no number, or is out of range.
std::optional<std::int64_t> parse_microseconds(std::string_view text);

}  // namespace caliq::trace_event

#include "format/trace_event/microseconds.hpp"

#include <cmath>

#include "format/value.hpp"

namespace caliq::trace_event {

std::optional<std::int64_t> parse_microseconds(std::string_view text) {
  if (const Decimal plain = leading_decimal(text); plain.length > 0 && plain.length == text.size())
    return plain.nanoseconds;
  const Value number = parse_number(text);
  if (!number || !(number.real() >= least_microseconds && number.real() <= most_microseconds))
    return std::nullopt;
  // The product would lose a date's last digits.
  const double whole = std::trunc(number.real());
  return static_cast<std::int64_t>(whole) * 1000 + std::llround((number.real() - whole) * 1000);
}

}  // namespace caliq::trace_event

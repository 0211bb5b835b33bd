#pragma once

#include <fmt/format.h>

#include <string>

namespace caliq {

std::string fill_in_erased(fmt::string_view pattern, fmt::format_args values);

/// `fmt::format`, compiled once. fmt is used as headers alone, so that nothing loads it, and each
/// file that called it directly would take three seconds longer to compile.
template <class... Values>
std::string fill_in(fmt::format_string<Values...> pattern, Values&&... values) {
#if FMT_VERSION >= 100000
  return fill_in_erased(pattern.get(), fmt::make_format_args(values...));
#else
  return fill_in_erased(pattern, fmt::make_format_args(values...));
#endif
}

}  // namespace caliq

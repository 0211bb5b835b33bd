#pragma once

#include <functional>
#include <string_view>

namespace caliq {

/// Takes time linear in the text. Any thread may call it.
using Pattern = std::function<bool(std::string_view text)>;

/// Holds if some part of the text matches, in RE2's syntax. Throws an Error without a location.
Pattern regular_expression(std::string_view source);

/// Holds if all of the text matches: % is any text, _ any character, and \ makes either ordinary.
Pattern like_pattern(std::string_view source);

}  // namespace caliq

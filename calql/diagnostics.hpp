#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "calql/ast.hpp"

namespace caliq::calql {

/// The message, then the query's line with carets under the span. The message alone if the span
/// has no source.
std::string point_at(const Span& span, std::string_view message);

/// "; did you mean x or y?" with the candidates nearest to `typed`, or nothing if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& candidates);

/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace caliq::calql

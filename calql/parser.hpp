#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "calql/ast.hpp"

namespace caliq::calql {

inline constexpr std::size_t longest_query = std::size_t{1} << 20;

struct Parsed {
  Query query;
  std::optional<std::string> error;  ///< what was expected, then the query's line and a caret
};

Parsed parse(std::string text);

/// `text` without its quotes and backslashes.
std::string unquote(std::string_view text);

}  // namespace caliq::calql

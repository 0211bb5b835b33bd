#pragma once

// The lists that configuration strings and region filters are made of. The parsers throw an Error
// that points at the mistake.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caliq::recorder {

/// `name`, `name=value` or `name(arguments)`.
struct Item {
  std::string name;
  std::optional<std::string> value = {};
  std::optional<std::string> arguments = {};  ///< as written, to be parsed in turn
};

/// Commas and line ends divide them.
std::vector<Item> parse_items(const std::string& text);

/// Values, with commas between them.
std::vector<std::string> parse_words(const std::string& text);

/// The pieces between any of `separators`, trimmed, and without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// To a list with commas.
inline void add_to_list(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ",").append(item);
}

/// Of at most a few megabytes.
std::string read_text_file(const std::string& path);

}  // namespace caliq::recorder

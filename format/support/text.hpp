#pragma once

#include <algorithm>
#include <string_view>

namespace caliq {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

inline std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\r\n") {
  const auto is_blank = [&](char c) { return std::ranges::contains(blanks, c); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Up to and including the last slash; empty if there is none.
inline std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

/// What follows that.
inline std::string_view file_name_of(std::string_view path) {
  return path.substr(folder_of(path).size());
}

}  // namespace caliq

#include "query/output/json_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "format/support/fill_in.hpp"
#include "query/output/utf8.hpp"

namespace caliq {

void append_json_string(Buffer& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  const auto plain =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
  out.append('"');
  out.append(text.substr(0, plain));
  for_each_character(text.substr(plain), [&](const Character& character) {
    if (const std::size_t named = std::string_view("\"\\\n\t\r").find(character.bytes[0]);
        named != std::string_view::npos) {
      out.append('\\');
      out.append("\"\\ntr"[named]);
    } else if (character.is_control()) {
      out.append(fill_in("\\u{:04x}", character.code));
    } else {
      auto* at = reinterpret_cast<utf8proc_uint8_t*>(out.room(4));
      out.advance_to(reinterpret_cast<char*>(at + utf8proc_encode_char(character.code, at)));
    }
  });
  out.append('"');
}

std::string json_string(std::string_view text) {
  Buffer out;
  append_json_string(out, text);
  return std::string(out.view());
}

void append_json_value(Buffer& out, Value value) {
  if (value.type == Type::real && !std::isfinite(value.real())) return out.append("null");
  if (!is_number(value.type) && value.type != Type::boolean) return append_json_quoted(out, value);
  out.advance_to(write_cell(out.room(max_cell_chars), value.type, value.cell));
}

void append_json_quoted(Buffer& out, Value value) {
  if (is_text(value.type)) return append_json_string(out, value.text());
  char* at = out.room(max_cell_chars + 2);
  *at = '"';
  at = write_cell(at + 1, value.type, value.cell);
  *at = '"';
  out.advance_to(at + 1);
}

void JsonMembers::add(std::string_view key, std::string_view value) {
  std::string quoted = json_string(key);
  while (!keys_.insert(quoted).second) quoted.insert(quoted.size() - 1, "#2");
  members_.push_back(quoted.append(": ").append(value));
}

std::string JsonMembers::join(std::string_view separator) const {
  return fill_in("{}", fmt::join(members_, separator));
}

}  // namespace caliq

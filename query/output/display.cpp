#include "query/output/display.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "format/support/fill_in.hpp"
#include "query/demangle.hpp"
#include "query/output/utf8.hpp"

namespace caliq {
namespace {

bool is_plain(std::string_view text) {
  bool has_other = false;
  for (const char c : text) has_other |= static_cast<unsigned char>(c - ' ') > '~' - ' ';
  return !has_other;
}

std::size_t width_of(const Character& character) {
  return static_cast<std::size_t>(utf8proc_charwidth(character.code));
}

std::string spell_out(std::string_view text, std::string_view kept) {
  if (is_plain(text)) return std::string(text);
  std::string result;
  for_each_character(text, [&](const Character& character) {
    const bool is_kept = kept.contains(character.bytes);
    if (is_kept || (character.is_valid && !character.is_control())) {
      result += character.bytes;
      return;
    }
    for (const char c : character.bytes) {
      const std::size_t named = std::string_view("\n\t\r").find(c);
      result += named != std::string_view::npos
                    ? fill_in("\\{}", "ntr"[named])
                    : fill_in("\\x{:02x}", static_cast<unsigned char>(c));
    }
  });
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  return spell_out(text, "");
}

std::string printable_lines(std::string_view text) {
  return spell_out(text, "\n\t");
}

std::size_t display_width(std::string_view text) {
  if (is_plain(text)) return text.size();
  std::size_t width = 0;
  for_each_character(text, [&](const Character& character) { width += width_of(character); });
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  const std::size_t full_width = display_width(text);
  if (full_width <= width) return std::string(text);
  const bool has_mark = width >= 4;
  const std::size_t end_width = has_mark ? width / 2 - 1 : width;
  if (has_mark && is_plain(text))
    return std::string(text.substr(0, end_width))
        .append("~~")
        .append(text.substr(full_width - end_width));
  std::string head;
  std::string tail;
  std::size_t column = 0;
  for_each_character(text, [&](const Character& character) {
    if (column >= full_width - end_width && (!tail.empty() || width_of(character) > 0))
      tail += character.bytes;
    column += width_of(character);
    if (column <= end_width) head += character.bytes;
  });
  return has_mark ? head + "~~" + tail : head;
}

char* write_for_display(char* out, Value value) {
  if (value.type != Type::real) return write_cell(out, value.type, value.cell);
  constexpr int decimals = 6;
  const double number = value.real();
  const bool would_vanish = number != 0 && std::abs(number) <= 0.5e-6;
  const auto style = would_vanish ? std::chars_format::general : std::chars_format::fixed;
  return std::to_chars(out, out + max_display_chars, number, style, decimals).ptr;
}

std::string display_text(Value value) {
  if (is_text(value.type)) return std::string(value.text());
  std::array<char, max_display_chars> text;  // NOLINT(*-member-init): written before it is read
  return {text.data(), write_for_display(text.data(), value)};
}

std::string label_text(Value value) {
  return is_text(value.type) ? demangle(value.text()) : display_text(value);
}

void append_cell(Buffer& out, std::string_view text, std::size_t width, Align align) {
  const std::size_t used = display_width(text);
  if (used > width) return append_cell(out, shorten(text, width), width, align);
  if (align == Align::right) out.append(' ', width - used);
  out.append(text);
  out.append(' ', (align == Align::left ? width - used : 0) + 1);
}

}  // namespace caliq

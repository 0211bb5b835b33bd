#pragma once

// Text for people: safe on a terminal, and measured in columns rather than bytes.

#include <string>
#include <string_view>

#include "format/support/buffer.hpp"
#include "format/value.hpp"

namespace caliq {

/// With control characters, and bytes that are not UTF-8, spelled out as `\n` or `\x1b`.
std::string printable(std::string_view text);

/// The same, but line feeds and tabs stay: for text that has its layout already.
std::string printable_lines(std::string_view text);

/// The columns that printable text takes.
std::size_t display_width(std::string_view text);

/// Printable text cut to `width` columns, with "~~" in place of its middle.
std::string shorten(std::string_view text, std::size_t width);

/// Room that `write_for_display` may use: the largest double has 309 digits.
inline constexpr std::size_t max_display_chars = 320;

/// A value that is not text. Doubles have six decimals, or an exponent if those would all be 0.
char* write_for_display(char* out, Value value);

/// As `write_for_display` writes it; text as it is.
std::string display_text(Value value);

/// The same for tables and trees, which show C++ symbols demangled.
std::string label_text(Value value);

enum class Align : std::uint8_t { left, right };

/// Printable text as a cell of a table: shortened or padded to `width`, then a space.
void append_cell(Buffer& out, std::string_view text, std::size_t width, Align align);

}  // namespace caliq

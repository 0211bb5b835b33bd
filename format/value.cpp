#include "format/value.hpp"

#include <fmt/compile.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "format/support/arena.hpp"
#include "format/support/text.hpp"

namespace caliq {
namespace {

constexpr std::array<std::string_view, 10> type_names{"usr",    "int",  "uint", "string", "addr",
                                                      "double", "bool", "type", "ptr",    "inv"};

constexpr std::string_view blanks = " \t";

bool equals_ignoring_case(std::string_view text, std::string_view word) {
  return text.size() == word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0;
}

bool remove_hex_prefix(std::string_view& text) {
  if (!equals_ignoring_case(text.substr(0, 2), "0x")) return false;
  text.remove_prefix(2);
  return true;
}

template <class Number>
std::optional<Cell> parse_whole(std::string_view text, auto... options) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, options...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return std::bit_cast<Cell>(number);
}

std::optional<Cell> parse_real(std::string_view text) {
  if (const auto cell = parse_whole<double>(text)) return cell;
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (!remove_hex_prefix(text)) return std::nullopt;
  const auto cell = parse_whole<double>(text, std::chars_format::hex);
  return cell && negative ? *cell ^ Cell{1} << 63 : cell;
}

std::optional<Cell> parse_boolean(std::string_view text) {
  if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "t")) return 1;
  if (equals_ignoring_case(text, "false") || equals_ignoring_case(text, "f")) return 0;
  const auto number = parse_whole<std::int64_t>(text);
  return number ? std::optional<Cell>(*number != 0) : std::nullopt;
}

/// Exact, which converting the integer to a double would not be above 2^53.
std::partial_ordering compare_mixed(Value integer, double real) {
  const auto rounded = integer.real() <=> real;
  if (std::is_neq(rounded)) return rounded;
  return integer.integer() <=> static_cast<__int128_t>(real);
}

}  // namespace

Cell store_text(Arena& arena, std::string_view text) {
  const auto size = static_cast<std::uint32_t>(text.size());
  char* stored = arena.allocate<char>(sizeof size + size);
  std::memcpy(stored, &size, sizeof size);
  std::ranges::copy(text, stored + sizeof size);
  return reinterpret_cast<Cell>(stored);
}

std::string_view name_of(Type type) {
  return type_names.at(static_cast<std::size_t>(type));
}

std::partial_ordering compare(Value a, Value b) {
  const auto kind = [](Value value) { return !value ? 0 : is_text(value.type) ? 2 : 1; };
  if (kind(a) != kind(b) || !a) return kind(a) <=> kind(b);
  if (is_text(a.type)) return a.text() <=> b.text();
  if (a.type == Type::real) {
    return b.type == Type::real ? a.real() <=> b.real() : 0 <=> compare_mixed(b, a.real());
  }
  if (b.type == Type::real) return compare_mixed(a, b.real());
  return a.integer() <=> b.integer();
}

[[gnu::flatten]] Value parse_as(Type type, std::string_view text) {
  if (!text.empty() && (text.front() <= ' ' || text.back() <= ' ')) text = trimmed(text, blanks);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto typed = [type](std::optional<Cell> cell) {
    return cell ? Value{type, *cell} : Value();
  };
  switch (type) {
    case Type::int64: return typed(parse_whole<std::int64_t>(text));
    case Type::uint64: return typed(parse_whole<std::uint64_t>(text));
    case Type::real: return typed(parse_real(text));
    case Type::boolean: return typed(parse_boolean(text));
    case Type::address: remove_hex_prefix(text); return typed(parse_whole<std::uint64_t>(text, 16));
    case Type::type: {
      const auto* found = std::ranges::find(type_names, text);
      if (found == type_names.end()) return {};
      return {type, static_cast<Cell>(found - type_names.begin())};
    }
    default: return {};
  }
}

Value parse_number(std::string_view text) {
  for (const Type type : {Type::int64, Type::uint64, Type::real}) {
    if (const Value number = parse_as(type, text)) return number;
  }
  return {};
}

char* write_cell(char* out, Type type, Cell cell) {
  const auto word = [out](std::string_view text) { return std::ranges::copy(text, out).out; };
  switch (type) {
    case Type::int64:
      return fmt::format_to(out, FMT_COMPILE("{}"), static_cast<std::int64_t>(cell));
    case Type::uint64: return fmt::format_to(out, FMT_COMPILE("{}"), cell);
    case Type::real: return fmt::format_to(out, FMT_COMPILE("{}"), std::bit_cast<double>(cell));
    case Type::address: return std::to_chars(out, out + max_cell_chars, cell, 16).ptr;
    case Type::boolean: return word(cell != 0 ? "true" : "false");
    case Type::type: return word(name_of(static_cast<Type>(cell)));
    default: return out;
  }
}

std::string to_string(Value value) {
  if (is_text(value.type)) return std::string(value.text());
  std::array<char, max_cell_chars> text{};
  return {text.data(), write_cell(text.data(), value.type, value.cell)};
}

}  // namespace caliq

#pragma once

#include <bit>
#include <caliq/type.hpp>
#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace caliq {

class Arena;

/// Any value in 64 bits: the number's own bits, or for text the address of a length and the bytes.
/// Text in a cell lives as long as the arena it was stored in; see Catalog and Batch.
using Cell = std::uint64_t;

Cell store_text(Arena& arena, std::string_view text);

inline std::string_view text_of(Cell cell) {
  const auto* stored = reinterpret_cast<const char*>(cell);  // NOLINT(performance-no-int-to-ptr)
  std::uint32_t size = 0;
  std::memcpy(&size, stored, sizeof size);
  return {stored + sizeof size, size};
}

constexpr bool is_text(Type type) {
  return type == Type::string || type == Type::usr || type == Type::pointer;
}

/// The types that print as decimal numbers.
constexpr bool is_number(Type type) {
  return type == Type::int64 || type == Type::uint64 || type == Type::real;
}

std::string_view name_of(Type type);

struct Value {
  Type type = Type::none;
  Cell cell = 0;

  static Value of(std::int64_t number) { return {Type::int64, static_cast<Cell>(number)}; }
  static Value of(std::uint64_t number) { return {Type::uint64, number}; }
  static Value of(double number) { return {Type::real, std::bit_cast<Cell>(number)}; }

  explicit operator bool() const { return type != Type::none; }

  [[nodiscard]] std::string_view text() const { return text_of(cell); }

  /// For values that are neither text nor doubles.
  [[nodiscard]] __int128_t integer() const {
    return type == Type::int64 ? __int128_t{static_cast<std::int64_t>(cell)} : __int128_t{cell};
  }

  /// For values that are not text.
  [[nodiscard]] double real() const {
    if (type == Type::real) return std::bit_cast<double>(cell);
    return type == Type::int64 ? static_cast<double>(static_cast<std::int64_t>(cell))
                               : static_cast<double>(cell);
  }

  /// The same type and bits. For text, this is equality only if both are interned.
  friend bool operator==(const Value&, const Value&) = default;
};

/// Orders numbers by their exact value whatever their types, and text bytewise. A missing value
/// is less than a number, and a number less than text. NaN is unordered.
std::partial_ordering compare(Value a, Value b);

/// Reads a value of a type that is not text; none if it is not one. Blanks around it are ignored.
Value parse_as(Type type, std::string_view text);

/// The same. Inline, since returning an optional from a call stalls the processor.
inline std::optional<Cell> parse_cell(Type type, std::string_view text) {
  const Value value = parse_as(type, text);
  return value ? std::optional(value.cell) : std::nullopt;
}

/// Reads a number as the first of int, uint and double that holds it; else gives no value.
Value parse_number(std::string_view text);

/// Room that `write_cell` may use.
inline constexpr std::size_t max_cell_chars = 32;

/// Writes a value of a type that is not text, as the shortest text that reads back exactly.
char* write_cell(char* out, Type type, Cell cell);

std::string to_string(Value value);

}  // namespace caliq

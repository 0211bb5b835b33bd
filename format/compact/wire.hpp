#pragma once

// The primitives of the compact format; doc/compact-format.md is its specification.

#include <caliq/error.hpp>
#include <cstdint>
#include <string_view>

#include "format/support/buffer.hpp"
#include "format/support/hash.hpp"

namespace caliq::compact {

/// What a reader accepts in one block. Writers stay well below.
inline constexpr std::uint32_t most_rows = 1U << 20;
inline constexpr std::uint32_t most_cells = 1U << 22;
inline constexpr std::uint32_t most_nodes = 1U << 22;
inline constexpr std::uint32_t most_bytes = 1U << 28;

inline std::uint64_t zigzag(std::uint64_t value) {
  return value << 1 ^ (0 - (value >> 63));
}

inline std::uint64_t unzigzag(std::uint64_t value) {
  return value >> 1 ^ (0 - (value & 1));
}

inline std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(hash_bytes(bytes));
}

inline void put_varint(Buffer& out, std::uint64_t value) {
  char* at = out.room(10);
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at++ = static_cast<char>(value);
  out.advance_to(at);
}

/// Little-endian.
template <class Integer>
void put_fixed(Buffer& out, Integer value) {
  for (std::size_t i = 0; i < sizeof value; ++i) out.append(static_cast<char>(value >> (8 * i)));
}

inline void put_text(Buffer& out, std::string_view text) {
  put_varint(out, text.size());
  out.append(text);
}

/// For data that passed its checksum and still makes no sense. The Error has no location.
[[noreturn]] inline void malformed(std::string_view what) {
  throw Error("the block is malformed: " + std::string(what));
}

/// Reads what the functions above write, never past the end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) malformed("it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Integer>
  Integer fixed() {
    std::uint64_t value = 0;
    const std::string_view taken = bytes(sizeof(Integer));
    for (std::size_t i = 0; i < taken.size(); ++i)
      value |= std::uint64_t{static_cast<std::uint8_t>(taken[i])} << (8 * i);
    return static_cast<Integer>(value);
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    malformed("a number is too long");
  }

  std::uint32_t at_most(std::uint64_t limit, std::string_view what) {
    const std::uint64_t value = varint();
    if (value > limit) malformed(std::string(what) + " is out of range");
    return static_cast<std::uint32_t>(value);
  }

  std::uint32_t below(std::uint64_t limit, std::string_view what) {
    if (limit == 0) malformed(std::string(what) + " is out of range");
    return at_most(limit - 1, what);
  }

  /// The length of a list whose items follow, so that a length that lies allocates nothing.
  std::uint32_t count(std::uint64_t limit, std::string_view what) {
    return at_most(std::min<std::uint64_t>(limit, rest_.size()), what);
  }

  std::string_view text() { return bytes(varint()); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace caliq::compact

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "format/support/buffer.hpp"

namespace caliq::compact {

inline constexpr std::uint8_t version = 1;
inline constexpr std::string_view magic =
    "\x89"
    "CALIQ";
inline constexpr std::size_t file_header_size = 8;

/// Whether a file that starts like this is compact, even if it is cut short or one byte is damaged.
bool looks_compact(std::string_view first_bytes);

void put_file_header(Buffer& out);

/// The version in an intact file header; else nothing.
std::optional<std::uint8_t> parse_file_header(std::string_view bytes);

/// What stands before each block, with a checksum of its own: a damaged length is never believed.
struct BlockHeader {
  static constexpr std::size_t size = 32;
  static constexpr std::string_view marker = "\xb1\x0c";

  static constexpr std::uint8_t records_kind = 1;
  static constexpr std::uint8_t first_optional_kind = 0x80;

  static constexpr std::uint8_t ends_file = 1;
  static constexpr std::uint8_t describes_first_run = 2;

  std::uint8_t kind = records_kind;
  std::uint8_t flags = 0;
  std::uint32_t head_size = 0;
  std::uint32_t body_size = 0;
  std::uint64_t first_record = 0;  ///< how many records of the file come before this block
  std::uint32_t first_run = 0;     ///< and how many of its runs have ended
  std::uint32_t head_checksum = 0;

  [[nodiscard]] std::uint64_t block_size() const {
    return size + std::uint64_t{head_size} + body_size;
  }

  void put(Buffer& out) const;

  /// Nothing unless `bytes` start with an intact header.
  static std::optional<BlockHeader> parse(std::string_view bytes);
};

}  // namespace caliq::compact

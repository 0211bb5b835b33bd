#pragma once

// One line of a text .cali file; doc/text-format.md has the grammar. Lines are parsed in place, in
// a buffer where each ends with LF and `mask_width` more bytes can be read.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/support/buffer.hpp"
#include "format/support/byte_mask.hpp"

namespace caliq::text {

inline constexpr std::uint64_t no_id = ~std::uint64_t{0};

struct NodeLine {
  std::uint64_t id = no_id;
  std::uint64_t attribute = no_id;
  std::uint64_t parent = no_id;
  std::string_view data;  ///< as written
  bool is_escaped = false;
};

struct Line {
  enum class Kind : std::uint8_t { blank, node, record, globals };

  Kind kind = Kind::blank;
  NodeLine node;  ///< `data` and `is_escaped` serve every kind
  std::span<const std::uint64_t> refs;
  std::span<const std::uint64_t> attributes;
  bool repeats_attributes = false;  ///< those of the last line that had any
  bool has_data = false;
  const char* end = nullptr;  ///< its LF

  /// Reads the line that starts at `begin`. Throws an Error without a location.
  void parse(const char* begin);

 private:
  friend class LineParser;

  // The records of a profile all have the same long list, so it is parsed only when it changes.
  std::vector<std::uint64_t> last_attributes_;
  std::string last_attributes_text_;  ///< with `mask_width` bytes of padding

  // So are the references after the first, which stand for what lasts: a rank, an iteration.
  std::vector<std::uint64_t> last_refs_{0};
  std::array<char, mask_width> later_refs_text_{};
  std::size_t later_refs_size_ = 0;  ///< with the byte that ends them; 0 if they are not kept
};

/// Of text in a line. The result lies in `scratch`.
std::string_view unescape(std::string_view text, Buffer& scratch);

/// The values in a `data` list, unescaped.
std::vector<std::string> split_values(std::string_view data);

/// The start of `text`, quoted for a message.
std::string excerpt(std::string_view text);

}  // namespace caliq::text

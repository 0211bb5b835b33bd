#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "format/io/bytes.hpp"
#include "format/support/arena.hpp"
#include "format/text/line.hpp"

namespace caliq::text {

/// The whole lines that start within a range of offsets, in memory and padded for Line::parse.
/// Consecutive ranges give every line once, so threads can load them without knowing of each other.
struct Window {
  const char* begin = nullptr;
  const char* end = nullptr;  ///< after the last LF
  std::uint64_t offset = 0;   ///< of `begin`

  /// The line at `end`, if it is the input's last and has no LF. One is supplied for parsing.
  bool has_unterminated_line = false;
  /// The line at `end` is past the limit, and was not loaded.
  bool has_overlong_line = false;

  static Window load(Bytes& bytes, std::uint64_t offset, std::size_t size, Arena& arena);

  [[nodiscard]] std::uint64_t offset_of(const char* at) const {
    return offset + static_cast<std::uint64_t>(at - begin);
  }
};

/// The first line in whole lines that may be a node or globals; `end` if there is none.
const char* skip_plain_records(const char* begin, const char* end);

/// The end of a stored file, past `offset`: at least the lines after its last record. That is where
/// writers define globals, and it is cheap to look.
std::string definitions_at_end(Bytes& bytes, std::uint64_t offset);

/// Whether some of these lines look like the definition of an attribute.
bool may_define(std::string_view lines, std::string_view name);

/// Walks over the node and globals lines from some line on, skipping records. It stops quietly at
/// a bad line, which the reader proper will report when it gets there.
class DefinitionCursor {
 public:
  DefinitionCursor(Bytes& bytes, std::uint64_t offset) : bytes_(bytes), next_window_(offset) {}

  /// Valid until the next call; null at the end.
  const Line* next();

  /// Whether that line is the last, and lacks its LF.
  [[nodiscard]] bool is_at_unterminated_line() const { return at_ > window_.end; }

  /// The offset of the first line that was not yet looked at.
  [[nodiscard]] std::uint64_t offset() const {
    return at_ != nullptr ? window_.offset_of(at_) : next_window_;
  }

 private:
  bool load_next_window();

  Bytes& bytes_;
  Arena arena_;
  Window window_;
  std::uint64_t next_window_;
  std::size_t window_bytes_ = 16 << 10;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  Line line_;
};

}  // namespace caliq::text

#pragma once

#include <cstdint>

namespace caliq::trace_event {

/// What is kept of an event, or of a begin and its end, until all can be put in order of time.
struct Event {
  enum class Kind : std::uint8_t { paired, complete, counter, instant, async };

  std::int64_t start = 0;  ///< in nanoseconds
  std::int64_t end = 0;    ///< for a counter, the bits of its value
  std::uint32_t label = 0;
  std::uint32_t track = 0;
  std::uint32_t position = 0;    ///< in the file; for a pair, that of its begin
  std::uint32_t depth : 23 = 0;  ///< of a pair, among the pairs
  bool is_unended : 1 = false;   ///< a complete event that had no duration, and lasts while it can
  Kind kind : 8 = Kind::complete;

  /// Whether it takes up time on its thread.
  [[nodiscard]] bool is_slice() const { return kind <= Kind::complete; }
};

}  // namespace caliq::trace_event

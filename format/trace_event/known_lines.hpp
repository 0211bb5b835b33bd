#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <string_view>
#include <vector>

#include "format/support/arena.hpp"
#include "format/support/byte_mask.hpp"
#include "format/trace_event/trace.hpp"

namespace caliq::trace_event {

/// Most lines of a trace repeat an earlier one but for "ts" and "dur". Once the JSON parser has
/// read such a line, its repeats are recognised by comparing bytes, several times faster.
class KnownLines {
 public:
  /// So many bytes after any text that is given to it must be readable.
  static constexpr std::size_t padding = mask_width;

  /// Remembers a line, with its line end, that held one flat event and the comma after it.
  void learn(std::string_view line, Step step, const Fields& fields);

  /// Adds the events of the known lines at the start of `text`, and removes those lines from it.
  /// Counts them in `lines`. Throws what `Trace::add` throws.
  void replay(std::string_view& text, std::uint64_t& lines, Trace& trace);

 private:
  struct Line {
    std::array<std::string_view, 3>
        pieces;  ///< around the numbers; the last is empty if there is one
    bool starts_with_duration;
    Step step;
    std::array<std::uint32_t, 2> successors = {};  ///< the latest first
  };

  /// The length of the line if `text` starts with it, else 0.
  static std::size_t match(const Line& line, std::string_view text,
                           std::array<std::int64_t, 2>& times);

  std::size_t match_any(std::string_view text, std::array<std::int64_t, 2>& times);

  Arena pieces_;
  std::vector<Line> lines_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> by_hash_;
  std::uint32_t last_ = 0;
  std::uint32_t surprises_ = 0;  ///< the lines in a row that were no successor
};

}  // namespace caliq::trace_event

#pragma once

// Every column comes down to one or two streams of 64-bit integers. A stream is stored as what is
// left after a prediction, split into byte planes for zstd. All arithmetic wraps, so it is exact
// for any bits.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "format/compact/layout.hpp"
#include "format/compact/section.hpp"
#include "format/value.hpp"

namespace caliq::compact {

struct Prediction {
  /// Which earlier value of the stream is subtracted.
  enum class Previous : std::uint8_t { none, stored, record };

  Previous previous = Previous::none;
  /// A stream whose value in the same record is subtracted too. It has no source itself.
  std::optional<std::uint32_t> source = std::nullopt;

  [[nodiscard]] bool is_none() const { return previous == Previous::none && !source; }
};

struct StreamHeader {
  Prediction prediction;
  /// With no prediction, what is subtracted from every value. Else what precedes the first.
  Cell base = 0;
  std::uint8_t planes = 0;
  Section section;

  static StreamHeader parse(WireReader& head, std::uint32_t size, std::uint64_t& body_offset);
};

/// A stream in its block.
struct Stream {
  std::span<Cell> values;
  const Layout::Column* column = nullptr;
};

/// The shape of each record, which is needed only for Previous::record.
using Sequence = std::span<const std::uint32_t>;

/// Writes the stream's header and section. `scratch` has room for its values.
void put_stream(SectionWriter& out, const Stream& stream, const Prediction& prediction,
                const Stream* source, const Layout& layout, Sequence sequence, Cell* scratch,
                Buffer& planes);

/// Fills `stream.values` from the content of its section.
void read_stream(const StreamHeader& header, std::string_view planes, const Stream& stream,
                 const Stream* source, const Layout& layout, Sequence sequence);

/// The same for a stream without a prediction, whose values must be below `limit`.
void read_indexes(const StreamHeader& header, std::string_view planes, std::size_t limit,
                  std::span<std::uint32_t> indexes);

/// Many columns are, and this finds out far faster than a search for their range.
inline bool is_constant(std::span<const Cell> values) {
  return values.empty() || std::equal(values.begin() + 1, values.end(), values.begin());
}

}  // namespace caliq::compact

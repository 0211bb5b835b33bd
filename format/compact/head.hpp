#pragma once

#include <vector>

#include "format/compact/integers.hpp"
#include "format/compact/node_table.hpp"
#include "format/reader.hpp"

namespace caliq::compact {

/// How a column's values follow from its streams.
enum class ColumnKind : std::uint8_t {
  integers,  ///< one stream: the bits
  decimals,  ///< two streams: digits and scales
  texts,     ///< a section of distinct texts, and one stream: indexes into it
};

constexpr ColumnKind kind_of(Type type) {
  return is_text(type)        ? ColumnKind::texts
         : type == Type::real ? ColumnKind::decimals
                              : ColumnKind::integers;
}

inline constexpr std::uint8_t has_range_flag = 0x80;

/// The head of a block as it is read: all that is needed to decide what else to read. Every id and
/// size in it has been checked. It refers to the bytes that it was parsed from.
struct Head {
  struct ColumnEntry {
    ColumnKind kind = ColumnKind::integers;
    bool has_range = false;
    Cell min = 0;
    Cell max = 0;
    Section texts;
    std::uint32_t first_stream = 0;
  };

  struct StreamEntry {
    StreamHeader header;
    std::uint32_t column;
  };

  Head() = default;
  Head(std::string_view content, std::uint32_t body_size);

  NodeTable nodes;
  Layout layout;
  std::vector<std::uint32_t> refs;      ///< of one shape after another
  std::vector<std::uint32_t> ref_ends;  ///< for each shape
  std::vector<std::uint32_t> global_attributes;
  std::uint64_t expanded_size = 0;  ///< of the head and of all text
  Section runs;
  std::optional<StreamHeader> order;  ///< the shape of each record, unless they are sorted by it
  std::vector<ColumnEntry> columns;
  std::vector<StreamEntry> streams;

 private:
  void parse_shapes(WireReader& in);
  void parse_columns(WireReader& in, std::uint64_t& body_offset);
};

}  // namespace caliq::compact

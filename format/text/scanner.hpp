#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/text/window.hpp"

namespace caliq::text {

/// What record lines have in common up to `data=`. A trace has a few hundred.
struct Prefix {
  std::string_view text;  ///< with the line ending if there is no data; empty if it never repeats
  std::span<const std::uint64_t> refs;
  std::span<const std::uint64_t> attributes;
  const char* first_line = nullptr;
  std::uint32_t first_row = 0;
  std::uint32_t row_count = 0;
  std::uint32_t index = 0;
  bool has_escapes = false;    ///< in the data of any of its rows
  Prefix* follower = nullptr;  ///< the prefix that came next last time
};

/// A record line. Offsets are from the start of the window.
struct Row {
  std::uint32_t prefix;
  std::uint32_t data_begin;
  std::uint32_t data_end;
};

/// Any other line.
struct Event {
  Line::Kind kind;
  std::uint32_t rows_before;
  const char* line;
  NodeLine node;
};

/// The structure of a window, with no id resolved and no value read.
struct Scan {
  std::span<Row> rows;
  std::vector<Prefix*> prefixes;  ///< in order of first appearance
  std::vector<Event> events;
  std::optional<std::string> fault;  ///< why the line after all of these could not be parsed
};

Scan scan_lines(const Window& window, Arena& arena);

}  // namespace caliq::text

#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "format/sieve.hpp"
#include "format/text/window.hpp"

namespace caliq::text {

/// What record lines have in common up to `data=`. A trace has a few hundred.
struct Prefix {
  Prefix() = default;
  /// As an aggregate, it would be cleared first, by an instruction that is slow to start.
  Prefix(std::string_view text, std::span<const std::uint64_t> refs,
         std::span<const std::uint64_t> attributes, const char* first_line, std::uint32_t first_row,
         std::uint32_t index)
      : text(text),
        refs(refs),
        attributes(attributes),
        first_line(first_line),
        first_row(first_row),
        index(index) {}

  std::string_view text;  ///< with the line ending if there is no data; empty if it never repeats
  std::span<const std::uint64_t> refs;
  std::span<const std::uint64_t> attributes;
  const char* first_line = nullptr;
  std::uint32_t first_row = 0;
  std::uint32_t row_count = 0;
  std::uint32_t index = 0;
  bool has_escapes = false;            ///< in the data of any of its rows
  std::array<Prefix*, 4> followers{};  ///< the last few that came next, the latest first
};

/// A record line. Offsets are from the start of the window.
struct Row {
  std::uint32_t prefix;
  std::uint32_t data_begin;
  std::uint32_t data_end;
  std::uint32_t separators;  ///< where its first `mask_width` bytes of data have an equals sign
};

/// Any other line.
struct Event {
  Line::Kind kind;
  std::uint32_t rows_before;
  std::string_view line;  ///< with its LF
  NodeLine node;
  const Event* twin = nullptr;   ///< the model's line with the same text
  SiftedNode defined = {};       ///< for the reader to fill in
  std::uint32_t line_count = 1;  ///< more for blank lines in a row
};

/// The structure of a window, with no id resolved and no value read.
struct Scan {
  std::span<Row> rows;
  std::span<Prefix*> prefixes;  ///< in order of first appearance
  std::span<Event> events;
  std::optional<std::string> fault;  ///< why the line after all of these could not be parsed
  std::uint32_t row_count = 0;
  std::uint32_t line_count = 0;
};

/// Runs of one program write nearly the same lines, so each is first compared with its counterpart
/// in `model`, the scan of another file, which must outlive this one.
Scan scan_lines(const Window& window, Arena& arena, const Scan& model);

/// The same without rows and prefixes: records are counted, and most are not looked at.
Scan skim_lines(const Window& window, Arena& arena);

}  // namespace caliq::text

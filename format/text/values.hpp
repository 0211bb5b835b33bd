#pragma once

#include <string>
#include <vector>

#include "format/reader.hpp"
#include "format/text/row_groups.hpp"

namespace caliq::text {

/// Reads the `data` lists of a window's rows into columns, a few segments at a time, so that the
/// number and the types of the values are the same from row to row.
class ValueDecoder {
 public:
  /// `first_row` is the batch's number for `rows[0]`.
  ValueDecoder(const Window& window, std::span<const Row> rows, std::uint32_t first_row,
               Batch& batch, Catalog& catalog)
      : window_(window), rows_(rows), first_row_(first_row), batch_(batch), catalog_(catalog) {}

  /// Reads the columns that are asked for, and adds a segment to the batch for each part that is
  /// wanted. Throws an Error without a location; see `current_line`.
  void add(std::span<const RowGroups::Part> parts, Demand& demand);

  /// Somewhere in the line that is being read.
  [[nodiscard]] const char* current_line() const { return current_line_; }

 private:
  struct Wanted {
    std::uint32_t slot;
    Type type;
    const Attribute* attribute;
    Cell* cells;
  };

  /// What is left of a row's data, and a bit at the end of each value in it.
  struct ShortRow {
    std::uint64_t ends;
    const char* rest;
  };

  void add_alike(std::span<const RowGroups::Part> parts, std::span<const std::uint32_t> slots);
  bool read_short(std::span<const std::uint32_t> numbers);
  void read_long(std::span<const std::uint32_t> numbers);
  void find_values(const Row& row);
  void read_escaped(std::span<const std::uint32_t> numbers);
  Cell read_value(const Wanted& column, std::string_view text, std::uint32_t index);
  void split_at_gaps();

  const Window& window_;
  std::span<const Row> rows_;
  std::uint32_t first_row_;
  Batch& batch_;
  Catalog& catalog_;

  ShortRow* short_rows_ = nullptr;
  std::span<Wanted> wanted_;
  std::span<std::uint32_t> starts_;  ///< of each value of a row, and of one past the last
  std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps_;  ///< index and slot of empty numbers
  const char* current_line_ = nullptr;
};

}  // namespace caliq::text

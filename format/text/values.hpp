#pragma once

#include <string>
#include <vector>

#include "format/reader.hpp"
#include "format/text/scanner.hpp"

namespace caliq::text {

/// Reads the `data` lists of a window's rows into columns, a segment at a time, so that the number
/// and the types of the values are the same from row to row.
class ValueDecoder {
 public:
  /// `first_row` is the batch's number for `rows[0]`.
  ValueDecoder(const Window& window, std::span<const Row> rows, std::uint32_t first_row,
               Batch& batch, Catalog& catalog, const ReadRequest& request)
      : window_(window),
        rows_(rows),
        first_row_(first_row),
        batch_(batch),
        catalog_(catalog),
        request_(request) {}

  /// Reads the columns of `segment` and adds it to the batch. Every row's number of values is
  /// checked, whatever is requested. Throws an Error without a location; see `current_line`.
  void add(Segment segment, bool has_escapes);

  /// Somewhere in the line that is being read.
  [[nodiscard]] const char* current_line() const { return current_line_; }

 private:
  struct Wanted {
    std::uint32_t slot;
    const Attribute* attribute;
    Cell* cells;
  };

  void choose_columns(const Shape& shape);
  void read_plain(const Segment& segment);
  void read_escaped(const Segment& segment);
  Cell read_value(const Wanted& column, std::string_view text, std::uint32_t index);
  void add_without_gaps(const Segment& segment);

  const Window& window_;
  std::span<const Row> rows_;
  std::uint32_t first_row_;
  Batch& batch_;
  Catalog& catalog_;
  const ReadRequest& request_;

  const Shape* wanted_for_ = nullptr;
  std::vector<Wanted> wanted_;
  std::vector<std::uint32_t> bounds_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps_;  ///< index and slot of empty numbers
  const char* current_line_ = nullptr;
};

}  // namespace caliq::text

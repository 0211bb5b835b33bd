#include "format/text/values.hpp"

#include <cstring>
#include <map>

#include "format/support/byte_mask.hpp"
#include "format/text/dictionary.hpp"

namespace caliq::text {
namespace {

/// Reads 1 to 8 digits at once, with no branch on their number. Sets bits of `invalid` otherwise.
inline std::uint64_t eight_digits(const char* text, std::uint32_t count, std::uint64_t& invalid) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word = (word ^ 0x3030303030303030U) << (64 - 8 * count);
  invalid |= ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
  return word * (1 + (std::uint64_t{10000} << 32)) >> 32;
}

/// The usual integer: up to 16 digits and nothing else.
inline bool read_digits(const char* text, std::uint32_t size, Cell& cell) {
  if constexpr (std::endian::native != std::endian::little) return false;
  std::uint64_t invalid = 0;
  if (size - 1 < 8) {
    cell = eight_digits(text, size, invalid);
  } else if (size - 1 < 16) {
    cell = eight_digits(text, size - 8, invalid) * 100'000'000 +
           eight_digits(text + size - 8, 8, invalid);
  } else {
    return false;
  }
  return invalid == 0;
}

}  // namespace

void ValueDecoder::add(Segment segment, bool has_escapes) {
  const Shape& shape = *segment.shape;
  choose_columns(shape);
  auto* columns = batch_.arena.filled<const Cell*>(shape.columns.size(), nullptr);
  for (Wanted& column : wanted_) {
    columns[column.slot] = column.cells = batch_.arena.allocate<Cell>(segment.size);
  }
  segment.columns = columns;
  gaps_.clear();
  if (!shape.columns.empty()) has_escapes ? read_escaped(segment) : read_plain(segment);
  if (gaps_.empty()) {
    batch_.segments.push_back(segment);
  } else {
    add_without_gaps(segment);
  }
}

void ValueDecoder::choose_columns(const Shape& shape) {
  if (wanted_for_ != nullptr && wanted_for_->columns_id == shape.columns_id) return;
  wanted_for_ = &shape;
  wanted_.clear();
  for (std::uint32_t slot = 0; slot < shape.columns.size(); ++slot) {
    if (request_.wants(*shape.columns[slot]))
      wanted_.push_back({slot, shape.columns[slot], nullptr});
  }
  bounds_.resize(shape.columns.size() + mask_width + 2);
}

void ValueDecoder::read_plain(const Segment& segment) {
  const std::size_t width = segment.shape->columns.size();
  std::uint32_t* const starts = bounds_.data();  // of each value, and of one past the last
  const std::span<const Wanted> wanted = wanted_;
  const Row* const rows = rows_.data();
  const char* const text = window_.begin;
  const std::uint32_t first_row = first_row_;
  for (std::uint32_t index = 0; index < segment.size; ++index) {
    const Row row = rows[segment.rows[index] - first_row];
    starts[0] = row.data_begin;
    std::size_t count = 1;
    for (std::uint32_t at = row.data_begin; at < row.data_end && count <= width; at += mask_width) {
      std::uint32_t mask = byte_mask<'='>(text + at);
      if (row.data_end - at < mask_width) mask &= (1U << (row.data_end - at)) - 1;
      for (; mask != 0; mask &= mask - 1) {
        starts[count++] = at + static_cast<std::uint32_t>(std::countr_zero(mask)) + 1;
      }
    }
    if (count != width) {
      current_line_ = text + row.data_begin;
      throw_wrong_value_count(width, count);
    }
    starts[count] = row.data_end + 1;
    for (const Wanted& column : wanted) {
      const char* value = text + starts[column.slot];
      const std::uint32_t size = starts[column.slot + 1] - starts[column.slot] - 1;
      const Type type = column.attribute->type;
      const bool is_integer = type == Type::uint64 || type == Type::int64;
      if (!is_integer || !read_digits(value, size, column.cells[index])) {
        current_line_ = value;
        column.cells[index] = read_value(column, {value, size}, index);
      }
    }
  }
}

void ValueDecoder::read_escaped(const Segment& segment) {
  const std::size_t width = segment.shape->columns.size();
  for (std::uint32_t index = 0; index < segment.size; ++index) {
    const Row row = rows_[segment.rows[index] - first_row_];
    current_line_ = window_.begin + row.data_begin;
    const auto values = split_values({current_line_, row.data_end - row.data_begin});
    if (values.size() != width) throw_wrong_value_count(width, values.size());
    for (const Wanted& column : wanted_) {
      column.cells[index] = read_value(column, values[column.slot], index);
    }
  }
}

Cell ValueDecoder::read_value(const Wanted& column, std::string_view text, std::uint32_t index) {
  if (is_text(column.attribute->type)) return store_text(batch_.arena, text);
  const Value value = parse_value(*column.attribute, text);
  if (!value) gaps_.emplace_back(index, column.slot);
  return value.cell;
}

/// A record with an empty number lacks that attribute, so it has another shape.
void ValueDecoder::add_without_gaps(const Segment& segment) {
  std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> indexes_by_gaps;
  auto gap = gaps_.begin();
  for (std::uint32_t index = 0; index < segment.size; ++index) {
    std::vector<std::uint32_t> slots;
    for (; gap != gaps_.end() && gap->first == index; ++gap) slots.push_back(gap->second);
    indexes_by_gaps[slots].push_back(index);
  }
  for (const auto& [missing, indexes] : indexes_by_gaps) {
    Segment part = gather_records(batch_, segment, indexes);
    std::vector<const Attribute*> attributes;
    std::vector<const Cell*> columns;
    for (std::uint32_t slot = 0; slot < segment.shape->columns.size(); ++slot) {
      if (std::binary_search(missing.begin(), missing.end(), slot)) continue;
      attributes.push_back(segment.shape->columns[slot]);
      columns.push_back(part.columns[slot]);
    }
    part.shape = &catalog_.edit().shape(segment.shape->refs, attributes);
    part.columns = batch_.arena.copy<const Cell*>(columns).data();
    batch_.segments.push_back(part);
  }
}

}  // namespace caliq::text

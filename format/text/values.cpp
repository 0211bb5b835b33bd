#include "format/text/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <map>

#include "format/support/byte_mask.hpp"
#include "format/support/hot_loop.hpp"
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

/// The usual double: digits, a point and digits. Both numbers are exact, so their quotient is
/// rounded correctly.
inline bool read_decimal(const char* text, std::uint32_t size, Cell& cell) {
  constexpr std::uint32_t most_digits = 15;
  static constexpr std::array<std::uint64_t, most_digits> powers = [] {
    std::array<std::uint64_t, most_digits> all{1};
    for (std::size_t i = 1; i < all.size(); ++i) all[i] = 10 * all[i - 1];
    return all;
  }();
  const auto point = static_cast<std::uint32_t>(std::countr_zero(byte_mask<'.'>(text)));
  Cell whole = 0;
  Cell fraction = 0;
  if (size > most_digits + 1 || point >= size || !read_digits(text, point, whole) ||
      !read_digits(text + point + 1, size - point - 1, fraction))
    return false;
  const std::uint64_t power = powers[size - point - 1];
  const auto exact = [](Cell number) {
    return static_cast<double>(static_cast<std::int64_t>(number));
  };
  cell = Value::of(exact(whole * power + fraction) / exact(power)).cell;
  return true;
}

[[gnu::always_inline]] inline bool read_usual(Type type, const char* text, std::uint32_t size,
                                              Cell& cell) {
  if (type == Type::real) return read_decimal(text, size, cell);
  return (type == Type::uint64 || type == Type::int64) && read_digits(text, size, cell);
}

}  // namespace

void ValueDecoder::find_values(const Row& row) {
  std::uint32_t* next = starts_.data();
  *next++ = row.data_begin;
  const std::uint32_t* const enough = next + wanted_.back().slot;
  for (std::uint32_t at = row.data_begin; at < row.data_end && next <= enough; at += mask_width) {
    std::uint32_t mask = byte_mask<'='>(window_.begin + at) &
                         low_bits(std::min<std::size_t>(row.data_end - at, mask_width));
    for (; mask != 0; mask &= mask - 1)
      *next++ = at + static_cast<std::uint32_t>(std::countr_zero(mask)) + 1;
  }
  *next = row.data_end + 1;
}

/// For the usual record of a trace: a few numbers in under 64 bytes, whose starts fit in one word.
CALIQ_HOT_LOOP bool ValueDecoder::read_short(std::span<const std::uint32_t> numbers) {
  const char* const text = window_.begin;
  const auto count = static_cast<std::uint32_t>(numbers.size());
  const Row* const rows = rows_.data();
  const std::uint32_t first_row = first_row_;
  if (short_rows_ == nullptr) short_rows_ = batch_.arena.allocate<ShortRow>(rows_.size());
  ShortRow* const short_rows = short_rows_;
  for (std::uint32_t index = 0; index < count; ++index) {
    const Row row = rows[numbers[index] - first_row];
    const std::uint32_t size = row.data_end - row.data_begin;
    if (size >= 2 * mask_width) return false;
    __builtin_prefetch(text + row.data_begin);
    std::uint64_t ends = row.separators;
    if (size > mask_width)
      ends |= std::uint64_t{byte_mask<'='>(text + row.data_begin + mask_width)} << mask_width;
    const std::uint64_t last = std::uint64_t{1} << size;
    short_rows[index] = {(ends & (last - 1)) | last, text + row.data_begin};
  }
  std::uint32_t passed = 0;
  for (const Wanted& column : wanted_) {
    const std::uint32_t skipped = column.slot - std::exchange(passed, column.slot + 1);
    const Type type = column.type;
    Cell* const cells = column.cells;
    for (std::uint32_t index = 0; index < count; ++index) {
      auto [ends, value] = short_rows[index];
      int begin = 0;
      for (std::uint32_t i = 0; i < skipped; ++i) {
        begin = std::countr_zero(ends) + 1;
        ends &= ends - 1;
      }
      const int end = std::countr_zero(ends);
      short_rows[index] = {ends >> end >> 1, value + end + 1};
      const auto size = static_cast<std::uint32_t>(end - begin);
      if (!read_usual(type, value + begin, size, cells[index])) {
        current_line_ = value;
        cells[index] = read_value(column, {value + begin, size}, index);
      }
    }
  }
  return true;
}

CALIQ_HOT_LOOP void ValueDecoder::read_long(std::span<const std::uint32_t> numbers) {
  for (std::uint32_t index = 0; index < numbers.size(); ++index) {
    find_values(rows_[numbers[index] - first_row_]);
    for (const Wanted& column : wanted_) {
      const char* value = current_line_ = window_.begin + starts_[column.slot];
      const std::uint32_t size = starts_[column.slot + 1] - starts_[column.slot] - 1;
      if (!read_usual(column.type, value, size, column.cells[index])) {
        column.cells[index] = read_value(column, {value, size}, index);
      }
    }
  }
}

/// Neighbours with the same columns are read as one, since a short loop costs most to leave.
void ValueDecoder::add(std::span<const RowGroups::Part> parts, Demand& demand) {
  constexpr std::ptrdiff_t most_rows_together = 256;
  for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
    ++end;
    if (!first->is_read()) continue;
    const auto joins = [&](const RowGroups::Part& part) {
      return part.is_read() && part.shape->columns_id == first->shape->columns_id &&
             part.has_escapes == first->has_escapes &&
             part.rows + part.size - first->rows <= most_rows_together;
    };
    end = std::find_if_not(end, parts.end(), joins);
    add_alike({first, end}, demand.slots(*first->shape));
  }
}

void ValueDecoder::add_alike(std::span<const RowGroups::Part> parts,
                             std::span<const std::uint32_t> slots) {
  const std::span<const std::uint32_t> numbers(parts.front().rows,
                                               parts.back().rows + parts.back().size);
  const std::span<const Attribute* const> attributes = parts.front().shape->columns;
  Arena& arena = batch_.arena;
  wanted_ = {arena.allocate<Wanted>(slots.size()), slots.size()};
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Attribute* attribute = attributes[slots[i]];
    wanted_[i] = {slots[i], attribute->type, attribute, arena.allocate<Cell>(numbers.size())};
  }
  gaps_.clear();
  if (const std::size_t needed = attributes.size() + 1; needed > starts_.size())
    starts_ = {arena.allocate<std::uint32_t>(2 * needed), 2 * needed};
  if (parts.front().has_escapes) {
    read_escaped(numbers);
  } else if (!slots.empty() && !read_short(numbers)) {
    read_long(numbers);
  }
  if (!gaps_.empty() && parts.size() > 1) {
    for (const RowGroups::Part& part : parts) add_alike({&part, 1}, slots);
    return;
  }

  auto* columns = arena.filled<const Cell*>(parts.size() * attributes.size(), nullptr);
  for (const RowGroups::Part& part : parts) {
    for (const Wanted& column : wanted_)
      columns[column.slot] = column.cells + (part.rows - numbers.data());
    Segment& segment = batch_.segments.emplace_back();
    segment.shape = part.shape;
    segment.size = part.size;
    segment.first_row = *part.rows;
    segment.rows = part.rows;
    segment.columns = std::exchange(columns, columns + attributes.size());
  }
  if (!gaps_.empty()) split_at_gaps();
}

void ValueDecoder::read_escaped(std::span<const std::uint32_t> numbers) {
  for (std::uint32_t index = 0; index < numbers.size(); ++index) {
    const Row row = rows_[numbers[index] - first_row_];
    current_line_ = window_.begin + row.data_begin;
    const auto values = split_values({current_line_, row.data_end - row.data_begin});

    for (const Wanted& column : wanted_) {
      column.cells[index] = read_value(column, values[column.slot], index);
    }
  }
}

[[gnu::noinline]] Cell ValueDecoder::read_value(const Wanted& column, std::string_view text,
                                                std::uint32_t index) {
  if (is_text(column.attribute->type)) return store_text(batch_.arena, text);
  if (double real = 0; column.attribute->type == Type::real) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
    if (error == std::errc() && end == text.data() + text.size()) return Value::of(real).cell;
  }
  const Value value = parse_value(*column.attribute, text);
  if (!value) gaps_.emplace_back(index, column.slot);
  return value.cell;
}

/// A record with an empty number lacks that attribute, so it has another shape than the last
/// segment's.
void ValueDecoder::split_at_gaps() {
  const Segment segment = batch_.segments.back();
  batch_.segments.pop_back();
  std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> indexes_by_gaps;
  std::ranges::sort(gaps_);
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
      if (std::ranges::binary_search(missing, slot)) continue;
      attributes.push_back(segment.shape->columns[slot]);
      columns.push_back(part.columns[slot]);
    }
    part.shape = &catalog_.edit().shape(segment.shape->refs, attributes);
    part.columns = batch_.arena.copy<const Cell*>(columns).data();
    batch_.segments.push_back(part);
  }
}

}  // namespace caliq::text

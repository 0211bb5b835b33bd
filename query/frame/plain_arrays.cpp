#include "query/frame/plain_arrays.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace caliq {
namespace {

/// For each byte of a bitmap, its bits as bytes.
constexpr auto spread_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit) table[byte][bit] = byte >> bit & 1;
  }
  return table;
}();

/// A byte for each bit, which is 1 where the bit is `wanted`. All 0 without a bitmap.
ZeroedMemory bytes_where(const ZeroedMemory& bitmap, bool wanted, std::size_t rows) {
  ZeroedMemory bytes(8 * bitmap_bytes(rows));
  auto* out = bytes.as<std::array<std::uint8_t, 8>>().data();
  const std::uint8_t flip = wanted ? 0 : 0xff;
  for (const std::uint8_t byte : bitmap.as<std::uint8_t>()) *out++ = spread_bits[byte ^ flip];
  return bytes;
}

template <class To, class From>
ZeroedMemory with_stand_in(const FrameColumn& column, To missing, std::size_t rows) {
  ZeroedMemory memory(rows * sizeof(To));
  To* __restrict out = memory.as<To>().data();
  const From* in = column.values.as<From>().data();
  for (std::size_t first = 0; first < rows; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, rows - first);
    const std::uint64_t present = column.validity_word(first);
    if (present == ~std::uint64_t{0}) {
      for (std::size_t row = first; row < first + count; ++row) out[row] = static_cast<To>(in[row]);
      continue;
    }
    std::fill_n(out + first, count, missing);
    for (std::uint64_t bits = present; bits != 0; bits &= bits - 1) {
      const std::size_t row = first + std::countr_zero(bits);
      out[row] = static_cast<To>(in[row]);
    }
  }
  return memory;
}

ZeroedMemory plain_codes(const FrameColumn& column, std::size_t rows) {
  switch (code_bytes(column.categories.size())) {
    case 1: return with_stand_in<std::int8_t, std::int32_t>(column, -1, rows);
    case 2: return with_stand_in<std::int16_t, std::int32_t>(column, -1, rows);
    default: return with_stand_in<std::int32_t, std::int32_t>(column, -1, rows);
  }
}

PlainArray plain_array(FrameColumn column, std::size_t rows) {
  constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
  if (column.type == Type::string) return {plain_codes(column, rows), {}};
  if (column.type == Type::real)
    return {with_stand_in<double, double>(column, no_number, rows), {}};
  if (column.type == Type::none) {
    ZeroedMemory memory(rows * sizeof(double));
    std::fill_n(memory.as<double>().data(), rows, no_number);
    return {std::move(memory), {}};
  }
  return {column.type == Type::boolean ? bytes_where(column.values, true, rows)
                                       : std::move(column.values),
          bytes_where(column.validity, false, rows)};
}

}  // namespace

std::vector<PlainArray> plain_arrays(const PackedFrame& frame, unsigned threads) {
  std::vector<PlainArray> arrays(frame.columns.size());
  frame.for_each_column(threads, [&](std::size_t index) {
    arrays[index] = plain_array(frame.unpack(frame.columns[index]), frame.rows);
  });
  return arrays;
}

}  // namespace caliq

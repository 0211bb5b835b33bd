#pragma once

// A result in memory, column by column, laid out as Apache Arrow specifies. It needs no catalog.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format/support/growing_array.hpp"
#include "format/support/zeroed_memory.hpp"
#include "format/value.hpp"

namespace caliq {

/// The distinct texts of a column, in order. Copies share them, so add them all first.
class Categories {
 public:
  /// Both throw an Error past what the offsets can hold.
  static void check_size(std::size_t bytes);
  void add(std::string_view text);

  [[nodiscard]] std::size_t size() const { return texts_->offsets.size() - 1; }
  [[nodiscard]] const std::int32_t* offsets() const { return texts_->offsets.data(); }
  [[nodiscard]] const char* bytes() const {
    return texts_->bytes.empty() ? "" : texts_->bytes.data();
  }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return {bytes() + offsets()[index], bytes() + offsets()[index + 1]};
  }

 private:
  struct Texts {
    std::vector<std::int32_t> offsets = std::vector<std::int32_t>(1);
    GrowingArray<char> bytes;
  };

  std::shared_ptr<Texts> texts_ = std::make_shared<Texts>();
};

struct ColumnHead {
  std::string title;
  /// One of int64, uint64, real, boolean and string; or none, if nothing is known of it.
  Type type = Type::none;
  bool is_path = false;
  Categories categories;
};

struct FrameColumn : ColumnHead {
  /// A cell for each number, a bit for each boolean, an int32 index into `categories` for each
  /// text. Zero where the value is missing.
  ZeroedMemory values;
  /// A bit for each row that has a value; empty if all do, or if the type is none.
  ZeroedMemory validity;

  [[nodiscard]] static bool bit(const ZeroedMemory& bits, std::size_t row) {
    return (bits.as<std::uint8_t>()[row / 8] >> row % 8 & 1) != 0;
  }

  /// Which of the 64 rows from `first` on have a value; `first` is a multiple of 64.
  [[nodiscard]] std::uint64_t validity_word(std::size_t first) const {
    return validity.size() == 0 ? ~std::uint64_t{0} : validity.as<std::uint64_t>()[first / 64];
  }

  [[nodiscard]] bool has_value(std::size_t row) const {
    return type != Type::none && (validity.size() == 0 || bit(validity, row));
  }
};

/// Bitmaps are whole words.
constexpr std::size_t bitmap_bytes(std::size_t rows) {
  return (rows + 63) / 64 * 8;
}

constexpr std::size_t value_bytes(Type type, std::size_t rows) {
  if (type == Type::boolean) return bitmap_bytes(rows);
  return type == Type::none ? 0
                            : rows * (type == Type::string ? sizeof(std::int32_t) : sizeof(Cell));
}

/// All its text is UTF-8; see `valid_text`.
struct Frame {
  std::size_t rows = 0;
  std::vector<FrameColumn> columns;
};

/// With each byte that is not part of a UTF-8 character spelled out, as in `\xff`.
std::string valid_text(std::string_view text);

}  // namespace caliq

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "format/context.hpp"
#include "format/support/arena.hpp"
#include "format/support/id_table.hpp"

namespace caliq::compact {

/// Records that are waiting to be encoded together. It copies their values, and refers to their
/// shapes and runs, which the catalog keeps. It is for one thread at a time.
class Block {
 public:
  /// The records of one run, as far as they are in this block.
  struct Piece {
    std::uint32_t end_row;
    std::optional<Run> run;  ///< if the block describes it
    bool ends;
  };

  /// Adds records until the block is full, and says how many it took.
  std::size_t add(std::span<const Record> records);

  /// Adds one record of a shape without text columns, and gives the place for its values.
  [[gnu::always_inline]] Cell* add_row(const Shape& shape) {
    Known known = known_[shape.id];
    if (known.number == 0) [[unlikely]]
      known = add_shape(shape);
    sequence_.push_back(known.number - 1);
    if (cell_count_ + known.width > cells_.size()) [[unlikely]]
      cells_.resize(cell_count_ + cell_count_ / 2 + known.width);
    return cells_.data() + std::exchange(cell_count_, cell_count_ + known.width);
  }

  /// The records so far belong to this run, and later ones to the next.
  void end_run(const Run& run);

  /// What is known so far of the run that is still going, in case it never ends.
  void describe_run(const Run& run);

  void clear();

  [[nodiscard]] bool is_full() const;
  [[nodiscard]] bool empty() const { return sequence_.empty() && pieces_.empty(); }

  [[nodiscard]] std::span<const Shape* const> shapes() const { return shapes_; }
  /// For each record, an index into `shapes`.
  [[nodiscard]] std::span<const std::uint32_t> sequence() const { return sequence_; }
  /// The values of one record after another.
  [[nodiscard]] std::span<const Cell> cells() const { return {cells_.data(), cell_count_}; }
  /// They cover all records.
  [[nodiscard]] std::vector<Piece> pieces() const;

 private:
  struct Known {
    std::uint32_t number = 0;  ///< 1 + its index
    std::uint16_t width = 0;
    bool has_text = false;
  };

  Known add_shape(const Shape& shape);
  void weigh(const Shape& shape);

  std::vector<const Shape*> shapes_;
  IdTable<Known> known_;
  std::vector<std::uint32_t> sequence_;
  std::vector<Cell> cells_;
  std::size_t cell_count_ = 0;
  Arena texts_;
  std::size_t weight_ = 0;  ///< roughly the bytes of its nodes and text
  std::vector<Piece> pieces_;
};

}  // namespace caliq::compact

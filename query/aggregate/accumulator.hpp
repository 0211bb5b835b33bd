#pragma once

// An accumulator holds one kind of state for every group. The same `combine` merges batches and
// processes, merges keys that turn out to be equal, and rolls inclusive values up the path.

#include <array>
#include <memory>
#include <span>

#include "query/exec/stage.hpp"
#include "query/lookup.hpp"

namespace caliq {

/// Neighbouring records of a segment that belong to one group.
struct Stretch {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t group;
};

struct Merge {
  std::uint32_t from;
  std::uint32_t into;
};

/// What a segment gives an accumulator: raw values in the first column, or in records that were
/// aggregated before, the partial results.
struct Operands {
  std::array<Column, 3> columns;
  bool is_partial = false;
  const Segment* segment = nullptr;
  std::uint64_t rows_before = 0;

  /// The place of a record among all that were read.
  [[nodiscard]] std::uint64_t position(std::uint32_t index) const {
    return rows_before + (index == 0 ? segment->first_row : segment->rows[index]);
  }
};

/// What a state comes to; all none if it was given nothing.
using Parts = std::array<Value, 4>;

class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// New groups are empty.
  virtual void resize(std::size_t groups) = 0;

  virtual void update(const Operands& operands, std::span<const Stretch> stretches) = 0;

  /// One merge after another. `other` is of the same kind, and may be this one.
  virtual void combine(const Accumulator& other, std::span<const Merge> merges) = 0;

  /// Writes the states of the first `groups`.
  virtual void save(StateWriter& out, std::uint32_t groups) = 0;

  /// Combines each saved state into the group that `targets` has for it.
  virtual void combine(StateReader& in, std::span<const std::uint32_t> targets) = 0;

  /// Moves text out of the batch that it came from.
  virtual void keep_text(Catalog& catalog) = 0;

  [[nodiscard]] virtual Parts finish(std::size_t group, double parameter) const = 0;
};

/// What an accumulator keeps. Any file may define another.
struct StateKind {
  std::unique_ptr<Accumulator> (*make)(std::size_t memory_budget);
  bool is_arithmetic;  ///< it takes numbers only

  friend bool operator==(const StateKind&, const StateKind&) = default;

  static const StateKind count;           ///< parts: count; partial: count
  static const StateKind total;           ///< parts: sum, count; partial: sum[, count]
  static const StateKind minimum;         ///< parts and partial: value
  static const StateKind maximum;         ///< likewise
  static const StateKind earliest;        ///< likewise
  static const StateKind first_position;  ///< parts: that of the first record
  /// Parts: sum, squares, count, variance; partial: sum, count, variance.
  static const StateKind moments;
  static const StateKind at_minimum;  ///< parts: the second operand where the first is least
  static const StateKind at_maximum;  ///< likewise
  static const StateKind distinct;    ///< parts: the number of distinct values
  /// Parts: the percentile that the parameter names. It keeps every number, past the budget on
  /// disk.
  static const StateKind percentiles;
};

inline std::unique_ptr<Accumulator> make_accumulator(StateKind kind,
                                                     std::size_t memory_budget = 0) {
  return kind.make(memory_budget);
}

}  // namespace caliq

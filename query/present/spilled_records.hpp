#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/context.hpp"
#include "format/support/arena.hpp"
#include "format/support/spool.hpp"
#include "query/sort.hpp"

namespace caliq {

/// Sorts more records than memory holds: sorted parts go to a temporary file, and are merged as
/// they are read back.
class SpilledRecords {
 public:
  explicit SpilledRecords(SortRules rules) : rules_(std::move(rules)) {}

  /// Writes a part in `order`. `first_position` is that of `records[0]` among all.
  void add(std::span<const Record> records, std::span<const std::vector<Value>> keys,
           std::span<const std::uint32_t> order, std::uint64_t first_position);

  /// Once all parts are added: the next record, copied to `arena`, and its position; false at the
  /// end.
  bool next(Arena& arena, Record& record, std::uint64_t& position);

  [[nodiscard]] bool empty() const { return parts_.empty(); }

 private:
  /// Pages are words: for each record its shape, position, keys and cells, with text in line.
  struct Part {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    std::vector<Cell> page = {};
    std::size_t at = 0;

    // Its first record that was not yet given out.
    const Shape* shape = nullptr;
    std::uint64_t position = 0;
    std::vector<Value> keys = {};
    std::vector<Cell> cells = {};
  };

  void write_page(std::vector<Cell>& page);
  bool advance(Part& part);
  [[nodiscard]] bool comes_after(const Part& a, const Part& b) const;

  SortRules rules_;
  Spool<Cell> spool_;
  std::vector<Part> parts_;
  std::vector<Part*> heap_;
  bool is_merging_ = false;
};

}  // namespace caliq

#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "query/present/presentation.hpp"
#include "query/present/row_maker.hpp"
#include "query/present/spilled_records.hpp"

namespace caliq {

/// Keeps the records of a result until they are all there, then gives them out sorted and limited.
/// Unless the format needs them all at once, they spill to disk past the job's memory budget.
class Collector {
 public:
  /// The next records to print.
  struct Portion {
    std::vector<Record> records;
    std::vector<std::uint32_t> positions;
    std::vector<RunEnd> run_ends;
    Arena cells;
  };

  Collector(const Job& job, const PresentationPlan& plan, Formatter& formatter);

  /// In order. `cells` holds those of the rows.
  void add(const RowMaker& rows, Arena cells, std::span<const RunEnd> ends);

  /// Sorts, and prepares the formatter.
  void finish(Record globals);

  /// Claims the next portion, one thread at a time; `fill` it on any. There is at least one.
  bool take(Portion& portion);
  void fill(Portion& portion) const;

  [[nodiscard]] std::size_t portion_count() const { return Slicing{count_}.count(); }

 private:
  [[nodiscard]] std::vector<std::uint32_t> sort() const;
  void spill();
  void keep_only(std::vector<std::uint32_t>& order);
  void note_run(Portion& portion, std::uint64_t position);

  const Job& job_;
  const PresentationPlan& plan_;
  Formatter& formatter_;
  SortRules rules_;

  std::deque<Arena> arenas_;
  std::vector<Record> records_;
  std::vector<std::vector<Value>> keys_;
  std::size_t bytes_ = 0;
  std::vector<RunEnd> run_ends_;
  SpilledRecords spilled_;
  std::uint64_t spilled_count_ = 0;

  std::vector<std::uint32_t> order_;
  std::uint64_t count_ = 0;  ///< to be given out
  std::uint64_t given_ = 0;
  bool is_exhausted_ = false;
  const RunEnd* current_run_ = nullptr;
};

}  // namespace caliq

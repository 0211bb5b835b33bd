#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "format/batch.hpp"
#include "query/exec/stage.hpp"

namespace caliq {

/// Follows the runs through a stream of batches that were split by run. Call it in order.
class RunTally {
 public:
  /// If `drops_empty_runs`, a run none of whose records came through does not count.
  explicit RunTally(bool drops_empty_runs) : drops_empty_runs_(drops_empty_runs) {}

  /// The runs that end in this batch, at positions among the records that it still has.
  std::vector<RunEnd> add(const Batch& batch);

  /// The globals on which all runs agree, and the file if there is one run. If no run counts, those
  /// of all runs.
  Run common(Catalog& catalog) const;

  /// See Stage.
  void save(StateWriter& out, Catalog& catalog) const;
  void merge(StateReader& in);

 private:
  class Agreement {
   public:
    void add(const Run& run);
    [[nodiscard]] Run run(Catalog& catalog) const;
    [[nodiscard]] bool empty() const { return !first_; }

   private:
    struct Entry {
      const Attribute* attribute;
      Value value;
    };

    std::optional<Run> first_;
    std::vector<Entry> entries_;
    std::size_t first_entry_count_ = 0;
    std::vector<Entry> scratch_;
  };

  bool drops_empty_runs_;
  bool open_run_has_records_ = false;
  std::optional<Run> first_ended_;  ///< it may have begun, and had records, in an earlier part
  Agreement kept_;
  Agreement dropped_;
};

}  // namespace caliq

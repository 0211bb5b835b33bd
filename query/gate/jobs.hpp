#pragma once

// Many recipes write a file for each rank. Those are parts of one measurement, and not several.

#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "query/exec/stage.hpp"

namespace caliq {

/// One execution of a program.
struct MeasuredJob {
  std::vector<std::size_t> runs;  ///< indexes
  bool is_by_rank = false;        ///< each of those is of one rank
  std::size_t ranks = 0;          ///< that have records; 0 if those do not say
  std::int64_t last_rank = 0;
};

/// Notes which runs hold the records of one rank only, and puts those together.
class JobFinder {
 public:
  explicit JobFinder(Catalog& catalog);

  /// A stage to put before any filter. Its batches must be split by run.
  std::unique_ptr<Stage> stage(Stage& next);

  /// `runs` are all that the stage has seen. Within a folder and a size of job, the n-th run of
  /// each rank belongs to the n-th job.
  [[nodiscard]] std::vector<MeasuredJob> jobs(std::span<const Run> runs) const;

  [[nodiscard]] Name rank_name() const { return rank_; }

 private:
  class Watcher;

  using Ranks = std::set<std::int64_t>;

  [[nodiscard]] std::optional<std::int64_t> only_rank(std::size_t index, const Run& run) const;

  Name rank_;
  std::mutex mutex_;
  std::vector<Ranks> by_run_;
};

/// The runs that may belong to one job have the same.
std::pair<std::string_view, std::string> folder_and_size(const Run& run);

}  // namespace caliq

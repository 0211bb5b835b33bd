#pragma once

#include <mutex>

#include "query/in_memory.hpp"
#include "recorder/collect/filter.hpp"
#include "recorder/core/collector.hpp"

namespace caliq::recorder {

struct LoopSampling {
  std::uint64_t iteration_interval = 0;
  Nanoseconds time_interval = 0;
  std::vector<std::string> targets;  ///< the outermost loops if empty
  std::uint64_t most_blocks = 20;    ///< for each loop in a result; 0 for no limit
};

/// Times loops in stretches of iterations.
class LoopSeries final : public Collector {
 public:
  LoopSeries(const Filter& filter, LoopSampling sampling)
      : filter_(filter), sampling_(std::move(sampling)) {}

  std::unique_ptr<Track> make_track(const TrackOwner& owner) override;
  void start_result() override { has_result_ = false; }
  void clear() override;

  /// A record for each stretch: `loop`, `block`, `loop.start_iteration`, `loop.iterations`,
  /// `time.duration.ns` and the meters. For after the roster has gathered.
  Table table(Peers* peers);

 private:
  class ThreadLoops;

  struct Stretch {
    Value loop;
    std::int64_t first = 0;
    std::uint64_t iterations = 0;
    Nanoseconds time = 0;
    std::vector<std::pair<unsigned, std::uint64_t>> meters = {};
  };

  [[nodiscard]] std::vector<std::int64_t> blocks_of(std::span<const Stretch> stretches) const;
  static void align_blocks(Peers& peers, std::span<const Stretch> stretches,
                           std::span<std::int64_t> blocks);

  const Filter& filter_;
  const LoopSampling sampling_;
  std::mutex mutex_;
  std::vector<Stretch> stretches_;
  std::vector<Stretch> cleared_;  ///< what the result at hand is made of, if `has_result_`
  bool has_result_ = false;
};

}  // namespace caliq::recorder

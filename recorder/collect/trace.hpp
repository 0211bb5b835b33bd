#pragma once

#include "recorder/collect/filter.hpp"
#include "recorder/core/collector.hpp"
#include "recorder/output/trace_file.hpp"

namespace caliq::recorder {

struct TraceColumns {
  bool events = true;           ///< event.begin#X and its like
  bool inclusive = false;       ///< time.inclusive.duration.ns
  double units_per_second = 0;  ///< if not 0, time.inclusive.duration too
};

/// Makes a record of each event.
class Trace final : public Collector {
 public:
  Trace(const Filter& filter, std::uint64_t snapshot, TraceColumns columns, TraceFile& file)
      : filter_(filter), snapshot_(snapshot), columns_(columns), file_(file) {}

  std::unique_ptr<Track> make_track(const TrackOwner& owner) override;

 private:
  class ThreadTrace;

  const Filter& filter_;
  const std::uint64_t snapshot_;
  const TraceColumns columns_;
  TraceFile& file_;
};

}  // namespace caliq::recorder

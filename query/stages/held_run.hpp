#pragma once

#include <functional>
#include <vector>

#include "format/batch.hpp"

namespace caliq {

/// Keeps the start of a run back until its end arrives, so that the whole run is in one batch.
class HeldRun {
 public:
  /// Call for every batch, in order. A run is held from its first batch with a segment for which
  /// `needs_run` holds; such a batch must have been split by run. Cells that are put into the batch
  /// live in `released`.
  void exchange(Batch& batch, const std::function<bool(const Segment&)>& needs_run,
                Arena& released);

 private:
  void hold_last_run(Batch& batch);
  void release_into(Batch& batch);

  Arena arena_;
  std::vector<Segment> segments_;
  std::uint32_t rows_ = 0;
};

}  // namespace caliq

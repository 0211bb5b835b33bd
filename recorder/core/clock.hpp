#pragma once

// Events are stamped in ticks, which are cheap, and turned into nanoseconds in bulk. A tick is a
// cycle of the time-stamp counter where the kernel keeps time by that, and else a nanosecond.

#include <cstdint>
#include <ctime>

namespace caliq::recorder {

using Tick = std::uint64_t;

/// Since the recorder started.
using Nanoseconds = std::uint64_t;

inline Tick read_tsc() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

/// Before any other use, once.
void start_clock();

bool clock_is_tsc();
Tick ticks();

/// The calendar time of `start_clock`.
timespec start_time();

/// Converts the ticks of the recent past. The rate comes from all the time since the start, so
/// there is no calibration to wait for.
class TimeScale {
 public:
  TimeScale();

  [[nodiscard]] Tick tick() const { return tick_; }

  /// May be slightly negative for the very first ticks.
  [[nodiscard]] std::int64_t time_of(Tick tick) const {
    const auto since = static_cast<double>(static_cast<std::int64_t>(tick - tick_));
    return time_ + static_cast<std::int64_t>(since * nanoseconds_per_tick_);
  }

 private:
  Tick tick_;
  std::int64_t time_;
  double nanoseconds_per_tick_ = 1;
};

}  // namespace caliq::recorder

#include "recorder/core/clock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace caliq::recorder {
namespace {

struct Instant {
  Tick tick = 0;
  std::uint64_t monotonic = 0;
};

constinit bool is_tsc = false;
constinit Instant origin;
constinit timespec calendar_origin{};

std::uint64_t monotonic_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

/// The kernel has checked that the counter is steady and the same on all cores.
bool kernel_uses_tsc() {
  const int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 8> name{};
  const bool matches =
      read(file, name.data(), name.size() - 1) > 0 && std::string_view(name.data()) == "tsc\n";
  close(file);
  return matches && read_tsc() != 0;
}

/// The closest of three tries, since the thread may be interrupted between the two clocks.
Instant read_both_clocks() {
  if (!is_tsc) {
    const std::uint64_t now = monotonic_time();
    return {now, now};
  }
  Instant best;
  Tick least_spread = ~Tick{0};
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Tick before = read_tsc();
    const std::uint64_t monotonic = monotonic_time();
    const Tick spread = read_tsc() - before;
    if (spread >= least_spread) continue;
    least_spread = spread;
    best = {before + spread / 2, monotonic};
  }
  return best;
}

}  // namespace

void start_clock() {
  const char* choice = std::getenv("CALI_TIMER_CLOCK");
  is_tsc = (choice == nullptr || std::string_view(choice) != "monotonic") && kernel_uses_tsc();
  clock_gettime(CLOCK_REALTIME, &calendar_origin);
  origin = read_both_clocks();
}

bool clock_is_tsc() {
  return is_tsc;
}

Tick ticks() {
  return is_tsc ? read_tsc() : monotonic_time();
}

timespec start_time() {
  return calendar_origin;
}

TimeScale::TimeScale() {
  const Instant now = read_both_clocks();
  tick_ = now.tick;
  time_ = static_cast<std::int64_t>(now.monotonic - origin.monotonic);
  if (tick_ > origin.tick)
    nanoseconds_per_tick_ = static_cast<double>(time_) / static_cast<double>(tick_ - origin.tick);
}

}  // namespace caliq::recorder

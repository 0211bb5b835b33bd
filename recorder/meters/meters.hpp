#pragma once

// What is read at each event beside the clock: counters, and the size of the process.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "recorder/core/collector.hpp"

namespace caliq::recorder {

inline constexpr unsigned most_meters = 64;

/// The meter that gives the most memory in use since its last reading; the others count.
inline constexpr unsigned memory_meter = 0;

inline void add_reading(std::uint64_t meter, std::uint64_t& total, std::uint64_t reading) {
  total = meter == memory_meter ? std::max(total, reading) : total + reading;
}

/// The number of the meter for a PAPI event. Throws an Error past the limit.
unsigned counter_meter(const std::string& event);

/// As records call it: `papi.` and the event, for a counter.
std::string meter_name(unsigned meter);

std::vector<unsigned> meters_in(MeterMask mask);

/// Some meters that are read together, for the thread that opened them.
class MeterSource {
 public:
  virtual ~MeterSource() = default;
  virtual void read(std::vector<Event>& readings) = 0;
};

using MeterSources = std::vector<std::unique_ptr<MeterSource>>;

/// A counter to open.
struct CounterRequest {
  unsigned meter;
  std::string event;
  bool is_open = false;
  std::string failure = {};
};

/// Each opens what it can of the requests that are not open yet, and notes why the rest fail.
void open_with_papi(std::vector<CounterRequest>& requests, MeterSources& sources);
void open_with_kernel(std::vector<CounterRequest>& requests, MeterSources& sources);

/// For a thread that ends, after its sources: PAPI knows it by an id that the next one may get.
void leave_papi();

/// One thread's meters.
class Meters {
 public:
  /// Changes to these meters, and says which work. Each that does not is named, with the cause.
  MeterMask select(MeterMask wanted);

  [[nodiscard]] MeterMask selected() const { return wanted_; }
  [[nodiscard]] bool empty() const { return sources_.empty(); }

  void read(std::vector<Event>& readings) {
    for (const auto& source : sources_) source->read(readings);
  }

 private:
  MeterSources sources_;
  MeterMask wanted_ = 0;
  MeterMask working_ = 0;
};

}  // namespace caliq::recorder

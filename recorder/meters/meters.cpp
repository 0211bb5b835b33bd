#include "recorder/meters/meters.hpp"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "format/io/file.hpp"
#include "recorder/core/guest.hpp"

namespace caliq::recorder {
namespace {

constexpr std::string_view counter_prefix = "papi.";

/// By number. Entries are added under the registry's mutex, and never change.
constinit std::array<Name, most_meters> meter_names{};

/// The resident size. The kernel keeps its peak, so one that falls between two readings is seen.
class MemorySource final : public MeterSource {
 public:
  MemorySource() : file_(File::open("/proc/self/statm", O_RDONLY)) { measure(); }

  void read(std::vector<Event>& readings) override {
    const std::uint64_t resident_before = resident_;
    const std::uint64_t peak_before = peak_;
    measure();
    const std::uint64_t most =
        std::max({resident_before, resident_, peak_ > peak_before ? peak_ : 0});
    readings.push_back(Event::numbered(Op::reading, memory_meter, most));
  }

 private:
  void measure() {
    std::array<char, 128> text{};
    if (pread(file_.descriptor(), text.data(), text.size() - 1, 0) <= 0) return;
    if (const char* second_field = std::strchr(text.data(), ' '))
      resident_ = std::strtoull(second_field, nullptr, 10) * sysconf(_SC_PAGESIZE);
    rusage usage{};
    if (getrusage(RUSAGE_THREAD, &usage) == 0)
      peak_ = static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
  }

  File file_;
  std::uint64_t resident_ = 0;
  std::uint64_t peak_ = 0;
};

class KernelCounter final : public MeterSource {
 public:
  KernelCounter(unsigned meter, File file) : meter_(meter), file_(std::move(file)) {}

  void read(std::vector<Event>& readings) override {
    std::uint64_t total = 0;
    if (::read(file_.descriptor(), &total, sizeof total) == sizeof total)
      readings.push_back(
          Event::numbered(Op::reading, meter_, total - std::exchange(total_, total)));
  }

 private:
  unsigned meter_;
  File file_;
  std::uint64_t total_ = 0;
};

struct SoftwareEvent {
  const char* name;
  perf_sw_ids id;
  bool happens_in_kernel = false;
};

constexpr std::array software_events{
    SoftwareEvent{"perf::TASK-CLOCK", PERF_COUNT_SW_TASK_CLOCK},
    SoftwareEvent{"perf::CPU-CLOCK", PERF_COUNT_SW_CPU_CLOCK},
    SoftwareEvent{"perf::PAGE-FAULTS", PERF_COUNT_SW_PAGE_FAULTS},
    SoftwareEvent{"perf::MINOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MIN},
    SoftwareEvent{"perf::MAJOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    SoftwareEvent{"perf::CONTEXT-SWITCHES", PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    SoftwareEvent{"perf::CPU-MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS, true},
};

}  // namespace

/// On a processor that it does not know, PAPI refuses even the events that need none.
void open_with_kernel(std::vector<CounterRequest>& requests, MeterSources& sources) {
  for (CounterRequest& request : requests) {
    for (const SoftwareEvent& event : software_events) {
      if (request.is_open || strcasecmp(event.name, request.event.c_str()) != 0) continue;
      perf_event_attr settings{};
      settings.type = PERF_TYPE_SOFTWARE;
      settings.size = sizeof settings;
      settings.config = event.id;
      settings.exclude_kernel = !event.happens_in_kernel;
      const long descriptor =
          syscall(SYS_perf_event_open, &settings, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
      request.is_open = descriptor >= 0;
      if (request.is_open) {
        sources.push_back(std::make_unique<KernelCounter>(
            request.meter, File(static_cast<int>(descriptor), request.event)));
      } else {
        request.failure = system_error("the kernel refuses", "open it").what();
      }
    }
  }
}

unsigned counter_meter(const std::string& event) {
  const Name name{registry().text(std::string(counter_prefix) + event).cell};
  const std::lock_guard lock(registry().mutex);
  for (unsigned meter = memory_meter + 1; meter < most_meters; ++meter) {
    if (!meter_names[meter]) meter_names[meter] = name;
    if (meter_names[meter] == name) return meter;
  }
  throw Error("a program can use at most 63 counters");
}

std::string meter_name(unsigned meter) {
  return meter == memory_meter ? "alloc.region.highwatermark"
                               : std::string(meter_names[meter].text());
}

std::vector<unsigned> meters_in(MeterMask mask) {
  std::vector<unsigned> meters;
  for (; mask != 0; mask &= mask - 1) meters.push_back(std::countr_zero(mask));
  return meters;
}

MeterMask Meters::select(MeterMask wanted) {
  if (wanted == wanted_) return working_;
  sources_.clear();
  wanted_ = wanted;
  working_ = 0;
  std::vector<CounterRequest> requests;
  for (const unsigned meter : meters_in(wanted)) {
    if (meter != memory_meter) {
      requests.push_back({meter, meter_name(meter).substr(counter_prefix.size())});
      continue;
    }
    try {
      sources_.push_back(std::make_unique<MemorySource>());
      working_ |= MeterMask{1} << memory_meter;
    } catch (const Error& error) {
      say_once(std::string("memory is not measured: ") + error.what());
    }
  }
  if (!requests.empty()) open_with_papi(requests, sources_);
  open_with_kernel(requests, sources_);
  for (const CounterRequest& request : requests) {
    if (request.is_open) working_ |= MeterMask{1} << request.meter;
    if (!request.is_open)
      say_once("counter " + request.event + " is unavailable: " + request.failure);
  }
  return working_;
}

}  // namespace caliq::recorder

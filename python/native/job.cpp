#include "python/native/job.hpp"

#include <nanobind/stl/string.h>

#include <future>
#include <thread>

#include "python/native/gil.hpp"
#include "query/exec/resources.hpp"
#include "query/output/display.hpp"

namespace caliq::python {
namespace {

constexpr std::chrono::milliseconds between_signal_checks{20};
/// Nearly always enough for interrupted work to remove its unfinished output.
constexpr std::chrono::milliseconds time_to_stop{200};

struct Interrupted {};

struct Shared {
  std::atomic<bool> is_interrupted = false;
  std::mutex mutex;
  std::vector<std::string> warnings;
  std::packaged_task<void()> task;
};

ReadOptions options_for(const Reading& reading, Shared& shared) {
  const Resources usable = usable_resources();
  ReadOptions options{reading.threads != 0 ? reading.threads : usable.cores,
                      reading.skips_bad_files, reading.salvages};
  options.memory_budget = reading.memory_limit != 0 ? reading.memory_limit : usable.memory / 4;
  options.warn = [&shared](const std::string& message) {
    const std::lock_guard lock(shared.mutex);
    shared.warnings.push_back(printable_lines(message));
  };
  options.observer.progress = [&shared](std::uint64_t, std::uint64_t) {
    if (shared.is_interrupted) throw Interrupted();
  };
  return options;
}

void start(const std::shared_ptr<Shared>& shared) {
  try {
    std::thread([shared] { shared->task(); }).detach();
  } catch (const std::system_error&) {
    // Login nodes limit threads.
    const WithoutGil released;
    shared->task();
  }
}

bool is_done_within(const std::future<void>& done, std::chrono::milliseconds time) {
  const WithoutGil released;
  return done.wait_for(time) == std::future_status::ready;
}

}  // namespace

void run_work(const Reading& reading, Work work) {
  const auto shared = std::make_shared<Shared>();
  shared->task = std::packaged_task<void()>(
      [work = std::move(work), options = options_for(reading, *shared)] { work(options); });
  std::future<void> done = shared->task.get_future();
  start(shared);
  while (!is_done_within(done, between_signal_checks)) {
    if (PyErr_CheckSignals() == 0) continue;
    shared->is_interrupted = true;
    is_done_within(done, time_to_stop);
    throw nb::python_error();
  }
  for (const std::string& warning : shared->warnings) reading.warn(warning);
  done.get();
}

}  // namespace caliq::python

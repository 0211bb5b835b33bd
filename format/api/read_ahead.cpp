#include "format/api/read_ahead.hpp"

#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "format/support/helper_thread.hpp"

namespace caliq {
namespace {

class BatchRing {
 public:
  explicit BatchRing(BatchReader& reader) : reader_(reader) {}

  void fill() {
    try {
      while (wait_until([&] { return filled_ - drained_ < slots_.size(); }) && !is_over_ &&
             reader_.next(slots_.at(filled_ % slots_.size())))
        change([&] { ++filled_; });
    } catch (...) {
      failure_ = std::current_exception();
    }
    end();
  }

  void drain(const std::function<void(const Batch&)>& visit) {
    while (wait_until([&] { return drained_ < filled_; })) {
      visit(slots_.at(drained_ % slots_.size()).batch);
      change([&] { ++drained_; });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  void end() {
    change([&] { is_over_ = true; });
  }

 private:
  /// Or until it is over. Says whether the condition holds.
  bool wait_until(const auto& holds) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return holds() || is_over_; });
    return holds();
  }

  void change(const auto& step) {
    const std::lock_guard lock(mutex_);
    step();
    changed_.notify_one();
  }

  BatchReader& reader_;
  std::array<BatchReader::Loaded, 3> slots_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0;
  std::size_t drained_ = 0;
  std::atomic<bool> is_over_ = false;
};

}  // namespace

void read_ahead(BatchReader& reader, const std::function<void(const Batch&)>& visit) {
  BatchRing ring(reader);
  std::jthread helper;
  try {
    helper = start_helper([&] { ring.fill(); });
  } catch (const std::system_error&) {
    return reader.for_each(visit);  // login nodes limit threads
  }
  try {
    ring.drain(visit);
  } catch (...) {
    ring.end();
    throw;
  }
}

}  // namespace caliq

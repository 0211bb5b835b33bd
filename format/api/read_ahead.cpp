#include "format/api/read_ahead.hpp"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "format/support/helper_thread.hpp"

namespace caliq {
namespace {

/// The helper starts each batch. Whichever thread would otherwise wait finishes it.
class BatchRing {
 public:
  BatchRing(BatchReader& reader, const ReadRequest& request) : reader_(reader), request_(request) {}

  void fill() {
    Demand demand = whole_demand();
    std::unique_lock lock(mutex_);
    while (!is_abandoned_) {
      if (!has_started_all_ && started_ - drained_ < slots_.size()) {
        start_next(lock);
      } else if (Slot* slot = latest_unfinished()) {
        finish(*slot, demand, lock);
      } else if (has_started_all_) {
        return;
      } else {
        changed_.wait(lock);
      }
    }
  }

  void drain(const std::function<void(const Batch&)>& visit) {
    Demand demand = whole_demand();
    for (std::unique_lock lock(mutex_);; ++drained_, changed_.notify_one()) {
      changed_.wait(lock, [&] { return drained_ < started_ || has_started_all_; });
      if (drained_ == started_) return;
      Slot& slot = slot_for(drained_);
      if (slot.progress == Progress::started) finish(slot, demand, lock);
      changed_.wait(lock, [&] { return slot.progress == Progress::finished; });
      if (slot.failure) std::rethrow_exception(slot.failure);
      lock.unlock();
      visit(slot.loaded.batch);
      lock.lock();
    }
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    is_abandoned_ = true;
    changed_.notify_one();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  enum class Progress : std::uint8_t { started, finishing, finished };

  struct Slot {
    BatchReader::Loaded loaded;
    Progress progress = Progress::finished;
    std::exception_ptr failure;
  };

  [[nodiscard]] Demand whole_demand() const {
    Demand demand(request_, nullptr);
    demand.takes_transient_shapes = true;
    return demand;
  }

  Slot& slot_for(std::size_t batch) { return slots_.at(batch % slots_.size()); }

  Slot* latest_unfinished() {
    for (std::size_t batch = started_; batch-- > drained_;) {
      if (slot_for(batch).progress == Progress::started) return &slot_for(batch);
    }
    return nullptr;
  }

  void start_next(Lock& lock) {
    Slot& slot = slot_for(started_);
    bool has_batch = false;
    attempt(slot, lock, [&] { has_batch = reader_.start(slot.loaded); });
    if (has_batch) slot.progress = Progress::started;
    if (has_batch || slot.failure) ++started_;
    has_started_all_ = !has_batch;
    changed_.notify_one();
  }

  void finish(Slot& slot, Demand& demand, Lock& lock) {
    slot.progress = Progress::finishing;
    attempt(slot, lock, [&] { BatchReader::finish(slot.loaded, demand); });
    slot.progress = Progress::finished;
    changed_.notify_one();
  }

  /// Without the lock. A failure waits in the slot, so that earlier batches are still delivered.
  static void attempt(Slot& slot, Lock& lock, const auto& step) {
    lock.unlock();
    try {
      step();
    } catch (...) {
      slot.failure = std::current_exception();
    }
    lock.lock();
  }

  BatchReader& reader_;
  const ReadRequest& request_;
  std::array<Slot, 4> slots_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t started_ = 0;
  std::size_t drained_ = 0;
  bool has_started_all_ = false;
  bool is_abandoned_ = false;
};

}  // namespace

void read_ahead(BatchReader& reader, const ReadRequest& request,
                const std::function<void(const Batch&)>& visit) {
  BatchRing ring(reader, request);
  std::jthread helper;
  try {
    helper = start_helper([&] { ring.fill(); });
  } catch (const std::system_error&) {
    return reader.for_each(visit);  // login nodes limit threads
  }
  try {
    ring.drain(visit);
  } catch (...) {
    ring.abandon();
    throw;
  }
}

}  // namespace caliq

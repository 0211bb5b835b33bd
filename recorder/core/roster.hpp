#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "recorder/core/thread.hpp"

namespace caliq::recorder {

/// The threads that annotate and the collectors that listen. Any thread may use it.
///
/// Only a thread itself knows its regions and can read its counters, so it takes up a change at
/// its next annotation: the roster raises the epoch and makes that annotation take the slow path.
class Roster {
 public:
  Roster();

  /// Makes `current_thread`, which lasts until the thread ends.
  Thread& join();

  void activate(Collector& collector);
  void deactivate(Collector& collector);

  /// Has every track contribute to a result.
  void gather(Collector& collector, bool clears);

  /// Ends the collector's tracks, and says how many regions they had open.
  std::size_t remove(Collector& collector);

  /// A process-wide attribute has this value now, or none.
  void share(const Key& key, Value value);

  /// Keeps the events of threads that have gone quiet from waiting for the end. It never blocks.
  void replay_idle_logs();

  [[nodiscard]] std::uint64_t epoch() const { return epoch_.load(); }
  void synchronise(Thread& thread);
  [[nodiscard]] const std::vector<const Key*>& process_wide_keys() const { return shared_keys_; }

  /// Null if the main thread has not annotated.
  [[nodiscard]] const Path* main_path() const {
    const Thread* main = main_.load(std::memory_order_acquire);
    return main != nullptr ? main->top(std::memory_order_acquire) : nullptr;
  }

  void lock_for_fork();
  void unlock_after_fork();

  /// In the child, while locked: what the parent has recorded is the parent's to write.
  void restart_in_child();

 private:
  static void on_thread_end(void* thread);
  void announce();

  template <class Visit>
  void for_each_track(const Collector& collector, const Visit& visit);

  std::atomic<std::uint64_t> epoch_ = 1;
  std::atomic<Thread*> main_ = nullptr;
  alignas(64) std::mutex mutex_;  ///< taken before a log's
  std::vector<Thread*> threads_;
  std::vector<Thread*> left_behind_;  ///< by a fork, perhaps in the middle of a change
  std::vector<Collector*> active_;
  HeldValues shared_;
  std::vector<const Key*> shared_keys_;
  std::uint32_t next_id_ = 1;
  pthread_key_t end_hook_{};
};

/// Made on first use, and never destroyed.
inline Roster& roster() {
  static Roster& instance = *new Roster;
  return instance;
}

}  // namespace caliq::recorder

#pragma once

#include <atomic>
#include <concepts>
#include <memory>
#include <mutex>
#include <vector>

#include "recorder/core/collector.hpp"

namespace caliq::recorder {

/// A thread's recent events, and the tracks that they are for.
///
/// The owning thread appends without a lock, and publishes each event by raising the size. Any
/// thread that holds `mutex` may replay what has been published; only the owner empties the log.
class EventLog {
 public:
  /// Small enough to stay in a core's cache, large enough to make a good block of a trace. Not a
  /// power of two: the columns of a regular loop would then all fall on the same cache sets.
  static constexpr std::uint32_t capacity = 14'983;

  /// Past the capacity, room for one annotation with its readings.
  static constexpr std::uint32_t slack = 128;

  // For the owner, without the mutex.

  /// Appends an event and what goes with it, unless the log is full or wants attention.
  [[gnu::always_inline]] bool try_append(Event event, std::same_as<Event> auto... more) {
    std::uint32_t size = size_.load(std::memory_order_relaxed);
    if (size >= capacity || event.tick >= deadline_.load(std::memory_order_relaxed)) return false;
    events_[size++] = event;
    ((events_[size++] = more), ...);
    size_.store(size, std::memory_order_release);
    return true;
  }

  /// These are published together.
  void append(std::span<const Event> events);

  [[nodiscard]] bool is_full() const { return size_.load(std::memory_order_relaxed) >= capacity; }
  [[nodiscard]] bool is_allocated() const { return events_ != nullptr; }

  /// From this tick on, `try_append` fails. Any thread may set it to 0.
  void set_deadline(Tick tick) { deadline_.store(tick); }
  [[nodiscard]] bool is_overdue() const { return ticks() >= deadline_.load(); }

  // With the mutex.

  struct Attachment {
    Collector* collector;
    std::unique_ptr<Track> track;
    bool is_live = false;
  };

  /// For the owner.
  Attachment& attach(Collector& collector, const TrackOwner& owner);
  void replay_and_empty();

  void replay();

  /// Replays, then lets the time up to now pass for one track.
  void catch_up(Attachment& attachment);

  /// Closes what the track has open, hands its data to the collector and removes it. Says how
  /// much was open.
  std::size_t detach(Attachment& attachment);

  void discard();

  Attachment* find(const Collector& collector);
  std::vector<Attachment>& attachments() { return attachments_; }

 private:
  std::atomic<std::uint32_t> size_ = 0;
  std::uint32_t replayed_ = 0;
  std::atomic<Tick> deadline_ = 0;
  std::unique_ptr<Event[]> events_;
  std::vector<Attachment> attachments_;

 public:
  std::mutex mutex;
};

}  // namespace caliq::recorder

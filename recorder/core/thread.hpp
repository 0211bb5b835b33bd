#pragma once

#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "format/support/hash.hpp"
#include "recorder/core/event_log.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/message.hpp"
#include "recorder/meters/meters.hpp"

namespace caliq::recorder {

enum class Recording : std::uint8_t { off, by_tsc, by_system_clock };

/// Whether any collector is active.
inline constinit std::atomic<Recording> recording = Recording::off;

/// The annotations of one thread. Others touch only `log` and `top`.
///
/// `enter`, `leave` and `try_change` decide the recorder's speed: no lock, no allocation, no
/// call. Everything else must run `guarded`.
class Thread {
 public:
  /// The main thread is 0.
  explicit Thread(std::uint32_t id);

  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] const Path* top(std::memory_order order = std::memory_order_relaxed) const {
    return top_.load(order);
  }

  /// `path` is a child of `top`.
  [[gnu::always_inline]] void enter(const Path* path) {
    const Recording mode = recording.load(std::memory_order_relaxed);
    if (mode == Recording::by_tsc) {
      const Tick now = read_tsc();
      if (path->follows_main && may_have_missed_main(now)) [[unlikely]]
        return move_slowly(Op::enter, path, now);
      if (!log.try_append(Event::of(Op::enter, path, now))) [[unlikely]]
        return move_slowly(Op::enter, path, now);
    } else if (mode != Recording::off) [[unlikely]] {
      return move_slowly(Op::enter, path, 0);
    }
    top_.store(path, std::memory_order_release);
  }

  /// `path` is `top`. `now` is 0 if the clock has not been read.
  [[gnu::always_inline]] void leave(const Path* path, Tick now = 0) {
    const Recording mode = recording.load(std::memory_order_relaxed);
    if (mode == Recording::by_tsc) {
      left_at_ = now != 0 ? now : read_tsc();
      if (!log.try_append(Event::of(Op::leave, path, left_at_))) [[unlikely]]
        return move_slowly(Op::leave, path, left_at_);
    } else if (mode != Recording::off) [[unlikely]] {
      return move_slowly(Op::leave, path, 0);
    }
    top_.store(path->parent, std::memory_order_release);
  }

  /// A begin, set or end of a key with a `held_type`. False if it must take `put` or `end`.
  template <Op Which>
  [[gnu::always_inline]] bool try_change(const Key& key, Value value) {
    if (is_inside.load(std::memory_order_relaxed)) return false;
    const Inside inside;
    if (!values_.is_quick(Which, key)) return false;
    const Recording mode = recording.load(std::memory_order_relaxed);
    if (mode == Recording::by_system_clock) return false;
    if (mode == Recording::by_tsc) {
      const Event event = Event::of(Which, &key, read_tsc());
      if (!(Which == Op::end ? log.try_append(event)
                             : log.try_append(event, Event::holding(value))))
        return false;
    }
    values_.apply(Which, key, value, top()->depth);
    return true;
  }

  /// Asks the channels that follow messages for a record.
  [[gnu::always_inline]] void note(const Message& message, Tick now) {
    const Event event = Event::numbered(Op::mark, message_channels, now);
    const auto entries = message.as_events();
    if (recording.load(std::memory_order_relaxed) != Recording::off &&
        !log.try_append(event, entries[0], entries[1])) [[unlikely]]
      note_slowly(event, entries);
  }

  /// `begin` or `set`, of any attribute. `value` has the key's type; text is in the catalog.
  void put(Op op, const Key& key, Value value);

  /// `name` and `where` may be null. An end that does not match is reported and repaired.
  void end(const Key& key, const char* name, const char* where);

  Value get(const Key& key);

  /// Reads the meters, and asks channels for a record that has `extras` too.
  void mark(std::uint64_t snapshot, std::span<const std::pair<const Key*, Value>> extras = {});

  /// Takes up the collectors and process-wide values that are new.
  void synchronise();

  /// Counts from now, as after a fork.
  void restart();

  /// These two spare the registry's lock where the thread has asked before.
  Value intern(std::string_view text);
  const Key*& known_key(std::string_view name) { return keys_[intern(name).cell]; }
  const Key& iterations_of(const char* loop);

  /// Null, unless that was last asked for this literal.
  [[nodiscard]] const Key* known_iterations(const char* loop) const {
    const auto& [literal, key] = recent_loops_[slot_of_loop(loop)];
    return literal == loop ? key : nullptr;
  }

  /// For the roster, which holds its mutex.
  void adopt(std::span<Collector* const> collectors, const HeldValues& process_wide);

 private:
  /// The main thread cannot hand a worker its next task within `idle_ticks`, so a worker that
  /// goes from one region straight to the next need not disturb it each time.
  [[nodiscard]] bool may_have_missed_main(Tick now) const {
    constexpr Tick idle_ticks = 256;
    constexpr Tick longest_ticks = 1 << 16;
    return now - left_at_ > idle_ticks || now - followed_at_ > longest_ticks;
  }

  static constexpr unsigned loop_slot_bits = 6;
  static std::size_t slot_of_loop(const char* name) {
    return mix(0, name) >> (64 - loop_slot_bits);
  }

  /// `now` is 0 if the clock has not been read.
  void move_slowly(Op op, const Path* path, Tick now) noexcept;
  void move(Op op, const Path* path, Tick now);
  const Path* follow_main(const Path* path);
  void change(Op op, const Key& key, Value value);
  void note_slowly(Event event, std::span<const Event> entries) noexcept;
  void record(Event event, std::span<const Event> more = {});
  void record(Event event, Value value);
  void empty_log();
  void repair(const Key& key, const char* name, const char* where);

  std::atomic<const Path*> top_;
  Tick left_at_ = 0;
  Tick followed_at_ = 0;

 public:
  EventLog log;
  PathTree paths;
  Meters meters;

 private:
  std::uint32_t id_;
  Tick born_ = ticks();
  Tick empty_by_ = 0;
  std::uint64_t epoch_ = 0;
  HeldValues values_;
  std::vector<Event> pending_;

  const Path* followed_ = nullptr;             ///< where the main thread was last seen
  boost::unordered_flat_set<Cell> outermost_;  ///< the names of this worker's outermost regions
  std::vector<const Path*> closed_early_;      ///< by repairs; their own ends may still come

  InternTable<Cell> texts_;
  boost::unordered_flat_map<Cell, const Key*> keys_;
  boost::unordered_flat_map<Cell, const Key*> iteration_keys_;
  std::array<std::pair<const char*, const Key*>, 1 << loop_slot_bits> recent_loops_{};
};

/// Says what was wrong with an annotation, and marks the run. `where` may be null.
void report_repair(const char* where, const std::string& what);

/// Null until the thread's first annotation.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* current_thread = nullptr;

}  // namespace caliq::recorder

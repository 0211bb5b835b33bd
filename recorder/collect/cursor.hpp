#pragma once

#include "recorder/collect/contexts.hpp"
#include "recorder/collect/filter.hpp"
#include "recorder/core/collector.hpp"
#include "recorder/core/message.hpp"
#include "recorder/meters/meters.hpp"

namespace caliq::recorder {

/// The part of a track that follows its thread: where that was, and when, at each event.
class Cursor : public Track {
 public:
  void resume(const Path& path, const HeldValues& values, Nanoseconds now) override;
  std::size_t close(const TimeScale& scale) override;

 protected:
  Cursor(const TrackOwner& owner, const Collector& collector, const Filter& filter,
         Contexts::Roles roles);

  /// Tells `sink` of each event while the cursor still has the state before it, and the time of it:
  ///
  ///   on_enter(path)   on_leave(path)   on_change(op, key, value, held or null)
  ///   on_mark(snapshot)   on_message(message), if the channel follows it
  template <class Sink>
  void follow(std::span<const Event> events, const TimeScale scale, Sink& sink) {
    for (const Event* event = events.data(); event != events.data() + events.size(); ++event) {
      const Op op = event->op();
      if (op == Op::enter) {
        const auto& path = event->subject<Path>();
        pass_time(scale, event->tick);
        sink.on_enter(path);
        if (path.depth >= entered_.size()) entered_.resize(2 * std::size_t{path.depth});
        entered_[path.depth] = now_;
        path_ = &path;
      } else if (op == Op::leave) {
        const auto& path = event->subject<Path>();
        pass_time(scale, event->tick);
        sink.on_leave(path);
        path_ = path.parent;
      } else if (op == Op::reading) {
        add_reading(event->number(), readings_[event->number()], event->tick);
      } else if (event->word == Event::numbered(Op::mark, message_channels, 0).word) {
        pass_time(scale, event->tick);
        if (verdicts_.follows_messages(*path_)) sink.on_message(Message::from(event + 1));
        event += 2;
      } else if (op == Op::mark) {
        pass_time(scale, event->tick);
        sink.on_mark(event->number());
      } else {
        const auto& key = event->subject<Key>();
        if (op != Op::share) pass_time(scale, event->tick);
        const Value value = op != Op::end ? (++event)->value() : Value();
        if (op != Op::share)
          sink.on_change(op, key, value, op != Op::begin ? values_.innermost(key) : nullptr);
        contexts_.update(values_, values_.apply(op, key, value, path_->depth, now_));
      }
    }
  }

  /// Since the current path was entered.
  [[nodiscard]] Nanoseconds time_inside() const { return now_ - entered_[path_->depth]; }

  /// When `take_time` was last called.
  [[nodiscard]] Nanoseconds stretch_start() const { return taken_; }

  /// Since the last call.
  Nanoseconds take_time() { return now_ - std::exchange(taken_, now_); }
  std::uint64_t take_reading(unsigned meter) { return std::exchange(readings_[meter], 0); }

  const Path* path_ = nullptr;
  Nanoseconds now_ = 0;
  HeldValues values_;
  Contexts contexts_;
  Verdicts verdicts_;
  const std::uint32_t thread_id_;
  const std::vector<unsigned> meters_;  ///< those that are wanted and work

 private:
  /// Two scales may differ by a few nanoseconds, and time must not run backwards between them.
  void pass_time(const TimeScale& scale, Tick tick) {
    now_ = std::max(static_cast<std::int64_t>(now_), scale.time_of(tick));
  }

  Nanoseconds taken_ = 0;
  std::vector<Nanoseconds> entered_;  ///< by depth
  std::array<std::uint64_t, most_meters> readings_{};
};

}  // namespace caliq::recorder

#pragma once

// Annotations only append to their thread's log. Now and then the log is replayed, in bulk, into a
// Track for each Collector that is active; a channel has one collector or more.

#include <memory>
#include <span>

#include "recorder/core/held_values.hpp"

namespace caliq::recorder {

/// A set of meters, by number.
using MeterMask = std::uint64_t;

struct TrackOwner {
  std::uint32_t thread_id;
  MeterMask meters;  ///< those that work on that thread
};

/// What one thread does for one collector. Its thread's mutex guards it.
class Track {
 public:
  virtual ~Track() = default;

  /// Recording starts, or starts again, with the thread in this state.
  virtual void resume(const Path& path, const HeldValues& values, Nanoseconds now) = 0;

  virtual void replay(std::span<const Event> events, const TimeScale& scale) = 0;

  /// Ends whatever is open, and says how much that was.
  virtual std::size_t close(const TimeScale& scale) = 0;

  /// Gives the collector what it has: for the result at hand, or for good if the track is ending.
  virtual void contribute(bool /*is_ending*/) {}
  virtual void clear() {}
};

/// The roster's mutex guards the calls, and the members that it owns.
class Collector {
 public:
  virtual ~Collector() = default;

  virtual std::unique_ptr<Track> make_track(const TrackOwner& owner) = 0;

  /// Before the tracks contribute to a result.
  virtual void start_result() {}

  /// Forgets the tracks that have ended.
  virtual void clear() {}

  MeterMask meters = 0;
  Tick active_since = 0;
  bool has_had_tracks = false;
};

}  // namespace caliq::recorder

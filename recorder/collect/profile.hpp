#pragma once

#include "recorder/collect/contexts.hpp"
#include "recorder/collect/filter.hpp"
#include "recorder/collect/profile_rows.hpp"
#include "recorder/core/collector.hpp"

namespace caliq::recorder {

/// Adds up time, visits and meters by path.
class Profile final : public Collector {
 public:
  /// What rows are split by, beside the path.
  enum class Keeps : std::uint8_t {
    /// The attributes that the queries mention, so that one that is set to ever new values costs
    /// no memory unless it is asked for.
    mentioned,
    context,             ///< also every attribute that is not a plain value
    context_and_events,  ///< also `event.begin#X` and its like
  };

  Profile(const Filter& filter, std::uint64_t snapshot, std::string queries, Keeps keeps);

  std::unique_ptr<Track> make_track(const TrackOwner& owner) override;
  void start_result() override { result_ = ended_; }
  void clear() override { ended_.clear(); }

  /// These two are for after the roster has gathered.
  [[nodiscard]] const Rows& rows() const { return result_; }
  [[nodiscard]] bool has_workers() const { return has_workers_; }

 private:
  class ThreadProfile;

  /// Nodes split the rows, and columns are summed.
  [[nodiscard]] Contexts::Role role_of(const Key& key) const;

  const Filter& filter_;
  const std::uint64_t snapshot_;
  const std::string queries_;
  const bool keeps_all_;
  const bool splits_by_event_;
  Rows ended_;
  Rows result_;
  std::atomic<bool> has_workers_ = false;
};

}  // namespace caliq::recorder

#pragma once

#include "recorder/collect/contexts.hpp"
#include "recorder/collect/filter.hpp"
#include "recorder/collect/profile_rows.hpp"
#include "recorder/core/collector.hpp"

namespace caliq::recorder {

/// Adds up time, visits and meters by path.
class Profile final : public Collector {
 public:
  /// Rows are also split by the attributes that `queries` mention, so that one that is set to
  /// ever new values costs no memory unless it is asked for. With `keeps_all`, by every attribute
  /// that is not a plain value.
  Profile(const Filter& filter, std::uint64_t snapshot, std::string queries, bool keeps_all)
      : filter_(filter), snapshot_(snapshot), queries_(std::move(queries)), keeps_all_(keeps_all) {}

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
  Rows ended_;
  Rows result_;
  std::atomic<bool> has_workers_ = false;
};

}  // namespace caliq::recorder

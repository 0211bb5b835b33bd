#pragma once

#include <cstdint>
#include <vector>

namespace caliq {

/// Finds the visits of regions in one thread's snapshots.
///
/// A snapshot says under which path the time since the one before was spent. So visits begin and
/// end where the path changes, which stays true whatever WHERE, UNDER and DEPTH have left; an end
/// event only tells two visits in a row apart.
///
/// Caliper writes the stretches of its buffer last first. What is open at either end of a stretch
/// is put aside, and joined up in `finish`.
class VisitTracker {
 public:
  struct Path {
    std::uint32_t parent = 0;
    std::uint32_t depth = 0;
    std::uint32_t name = 0;
  };

  struct Snapshot {
    std::uint32_t path;
    std::int64_t since;  ///< negative if the record does not say
    std::int64_t time;
  };

  /// A begin or an end. Texts are given by number.
  struct Mark {
    std::uint32_t name;
    std::uint32_t attribute;
    std::int64_t time;
    bool begins;
    bool is_outside_path;
  };

  struct Span {
    std::uint32_t name;  ///< a region's, or that of an attribute outside the path
    std::int64_t start;
    std::int64_t end;
    bool is_outside_path = false;
  };

  /// `paths` may grow. If `has_gaps`, time that no snapshot covers belongs to no visit.
  VisitTracker(const std::vector<Path>& paths, bool has_gaps)
      : paths_(paths), has_gaps_(has_gaps) {}

  void add(const Snapshot& snapshot);

  /// For the last snapshot.
  void add(const Mark& mark);

  /// Gives the ends that have no begin.
  std::vector<Mark> finish();

  std::vector<Span> spans;  ///< those that are complete, for the caller to take

 private:
  struct Visit {
    std::uint32_t path;
    std::int64_t start;
    std::int64_t end;
    bool may_start_earlier;
    bool may_end_later = false;
  };

  void close(std::size_t depth, bool may_end_later = false);
  void end_stretch();
  void pair_up(const Mark& mark);
  void join_fragments();

  const std::vector<Path>& paths_;
  bool has_gaps_;
  bool has_durations_ = true;
  std::int64_t now_ = -1;
  std::vector<Visit> open_;
  std::vector<Visit> fragments_;
  std::vector<Mark> begins_;
  std::vector<Mark> unpaired_;
};

}  // namespace caliq

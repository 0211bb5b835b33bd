#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>

#include "query/output/hierarchy.hpp"

namespace caliq {

/// What a report keeps of one run.
struct RunSummary {
  static constexpr std::int64_t no_rank = -1;

  /// Of one path on one rank.
  struct Sums {
    double value = 0;
    double visits = 0;
  };

  /// The least and the most that a rank took, where a file stores those in place of its ranks.
  struct Extremes {
    double low;
    double high;
  };

  /// Whether `other` is more of the same execution: other ranks, from a file beside this one.
  [[nodiscard]] bool continues_in(const RunSummary& other) const;
  void absorb(const RunSummary& other);

  /// As web/report.js reads it. It has each path's value on each rank if that takes no more than
  /// `room` numbers.
  [[nodiscard]] std::string json(const Hierarchy& paths, bool is_inclusive, std::size_t room) const;

  Run run;
  std::size_t files = 1;
  std::set<std::int64_t> ranks;
  boost::unordered_flat_map<std::pair<std::int64_t, std::uint32_t>, Sums>
      sums;                                                    ///< by rank and path
  std::map<std::uint32_t, Extremes> extremes;                  ///< by path
  std::map<std::string, std::map<double, double>> iterations;  ///< by loop, then by number
};

}  // namespace caliq

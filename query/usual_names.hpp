#pragma once

// The names under which recorders and recipes store the same thing, in order of preference.

#include <array>
#include <string_view>

namespace caliq {

/// Visits are counted as time is: in all for traces and profiles, and per rank across ranks.
inline constexpr auto visit_count_names =
    std::to_array<std::string_view>({"region.count", "sum#region.count", "sum#sum#region.count",
                                     "avg#sum#rc.count", "sum#rc.count", "sum#sum#rc.count"});

inline constexpr auto thread_id_names = std::to_array<std::string_view>(
    {"omp.thread.id", "cali.thread_id", "thread.id", "thread", "pthread.id", "tid"});

/// Whether values of this name are taken to hold those of the regions below.
inline bool is_inclusive_name(std::string_view name) {
  return name.contains("inclusive") || name.starts_with("iscale#");
}

}  // namespace caliq

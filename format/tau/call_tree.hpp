#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/tau/profile.hpp"

namespace caliq::tau {

/// A part of a thread's time that no other call shares.
struct Call {
  std::optional<std::size_t> parent;  ///< the earlier or later call whose path this continues
  std::span<const std::string_view> frames;  ///< the path from there, or from the top
  std::string_view groups;
  double calls = 0;
  std::span<double> values;  ///< exclusive, by metric
};

/// The calls of one thread, from a profile for each metric, to which they refer. Their values
/// are in `arena`.
///
/// TAU lists a timer once in total and again for each call path, which it cuts to the last few
/// frames. Here the total gives only what its paths leave over, and a path that was cut continues
/// its caller's wherever there is just one. The parents form no circle.
std::vector<Call> disjoint_calls(std::span<const Profile> profiles, Arena& arena);

/// The user events, without those that repeat samples of another.
std::vector<const UserEvent*> distinct_events(const Profile& profile);

}  // namespace caliq::tau

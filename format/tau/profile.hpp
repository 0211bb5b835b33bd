#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <vector>

#include "format/imported_run.hpp"

namespace caliq::tau {

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector never allocates
struct Timer {
  boost::container::small_vector<std::string_view, 2>
      frames;          ///< trimmed, outermost first; several for a call path
  std::string groups;  ///< joined by "|"
  double calls = 0;
  double exclusive = 0;
};

struct UserEvent {
  std::string name;
  double count = 0;
  double max = 0;
  double min = 0;
  double mean = 0;
};

/// One file: one metric of one thread.
struct Profile {
  std::string metric;
  std::vector<Metadatum> metadata;
  std::vector<Timer> timers;
  std::vector<UserEvent> events;
  std::string warning;  ///< with its location, if the file is cut short
};

/// Whether content that starts like this is a TAU profile.
bool looks_like_profile(std::string_view start);

/// The result refers to `text`. Throws an Error that holds `name` and the line.
Profile parse_profile(const std::string& name, std::string_view text);

}  // namespace caliq::tau

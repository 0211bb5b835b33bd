#pragma once

#include <span>
#include <string>
#include <vector>

#include "format/imported_run.hpp"

namespace caliq::tau {

struct Timer {
  std::span<const std::string_view> frames;  ///< trimmed, outermost first; several for a call path
  std::string_view groups;                   ///< as the file spells them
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

/// Joined by "|", without blanks and without TAU_CALLPATH.
std::string plain_groups(std::string_view groups);

/// Whether content that starts like this is a TAU profile.
bool looks_like_profile(std::string_view start);

/// The result refers to `text` and `arena`; `was_cut` if the text is known to lack its end. Throws
/// an Error that holds `name` and the line.
Profile parse_profile(const std::string& name, std::string_view text, bool was_cut, Arena& arena);

}  // namespace caliq::tau

#pragma once

// These put functions into `wrapped` that mark what each call has moved, once it has succeeded.

#include "recorder/mpi/calls.hpp"

namespace caliq::recorder {

/// False once MPI is known not to allow threads to call it at the same time.
inline constinit std::atomic<bool> calls_may_overlap = true;

/// A send counts where it starts, and a receive where it completes.
void follow_point_to_point();

/// The size is what this rank sends.
void follow_collectives();

/// To and from files and windows.
void follow_transfers();

template <const auto& Pattern, auto Member, class... Arguments>
int call_and_mark(Arguments... arguments) {
  const int result = (pmpi.*Member)(arguments...);
  if (result == MPI_SUCCESS) Pattern(arguments...);
  return result;
}

/// `Pattern` takes the leading arguments of these calls, and marks their message.
template <const auto& Pattern, auto... Members>
void follow() {
  ((wrapped.*Members = call_and_mark<Pattern, Members>), ...);
}

}  // namespace caliq::recorder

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

void follow_file_transfers();

}  // namespace caliq::recorder

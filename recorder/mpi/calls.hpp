#pragma once

// The wrappers that stand between a program and its MPI calls. A call that nobody measures has
// none.

#include "recorder/core/clock.hpp"
#include "recorder/core/world.hpp"
#include "recorder/mpi/functions.hpp"

namespace caliq::recorder {

/// What the wrappers call: `pmpi`'s function, or one that notes something and calls that.
inline constinit MpiFunctions wrapped;

/// When MPI returned from this thread's call, or 0 if nobody has asked. Its messages and its end
/// share that reading of the clock.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Tick returned_at = 0;

/// Has `renew_interception` send a call, such as "MPI_Init", through its wrapper.
void intercept(std::string_view name);

/// Sends these through their wrappers, as regions.
void measure_calls(const MpiCalls& calls);

/// For all the libraries that are loaded now.
void renew_interception();

}  // namespace caliq::recorder

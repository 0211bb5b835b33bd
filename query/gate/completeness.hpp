#pragma once

#include "query/gate/side.hpp"

namespace caliq {

/// Throws an Error for a run that was stopped, or a job that lacks a rank: either would look fast.
void require_complete_runs(const Side& before, const Side& after);

}  // namespace caliq

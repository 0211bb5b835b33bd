#pragma once

#include "format/batch.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {

/// Writes the records that a batch still has, with the columns that were read, and its runs.
/// Its rows must have been loaded.
void save_batch(StateWriter& out, const Batch& batch);

/// Fills an empty batch with those.
void load_batch(StateReader& in, Batch& batch);

}  // namespace caliq

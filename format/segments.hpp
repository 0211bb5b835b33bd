#pragma once

#include <span>

#include "format/batch.hpp"

namespace caliq {

/// Sorts records into segments by shape, as rows that the batch has counted already. Text is not
/// copied.
void add_segments(Batch& batch, std::span<const Record> records, std::uint32_t first_row);

}  // namespace caliq

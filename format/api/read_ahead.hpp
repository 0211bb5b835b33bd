#pragma once

#include <functional>

#include "format/batch_reader.hpp"

namespace caliq {

/// Calls `visit` for each batch, on this thread, while another reads the next ones.
void read_ahead(BatchReader& reader, const std::function<void(const Batch&)>& visit);

}  // namespace caliq

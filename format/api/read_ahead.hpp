#pragma once

#include <functional>

#include "format/batch_reader.hpp"

namespace caliq {

/// Calls `visit` for each batch, on this thread, while another reads the next ones. The request is
/// the reader's. Shapes may be transient.
void read_ahead(BatchReader& reader, const ReadRequest& request,
                const std::function<void(const Batch&)>& visit);

}  // namespace caliq

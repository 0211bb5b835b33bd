#pragma once

#include "format/io/bytes.hpp"
#include "format/trace_event/trace.hpp"

namespace caliq::trace_event {

/// Reads all events into `trace`, through a buffer of `buffer_bytes`. The list need not be closed.
/// Throws an Error that holds `name` and the line.
void read_json(const std::string& name, Bytes& bytes, std::size_t buffer_bytes, Trace& trace);

}  // namespace caliq::trace_event

#pragma once

#include "format/io/bytes.hpp"
#include "format/reader.hpp"

namespace caliq {

/// How much a trace-event reader holds at once. Tests make these small.
struct TraceEventSizes {
  std::size_t buffer_bytes = 128 << 10;
  std::size_t events_in_memory = 1 << 17;
  std::size_t events_in_chunk = 1 << 13;
};

/// Whether content that starts like this is JSON.
bool looks_like_json(std::string_view start);

/// Most JSON beside a run's data is something else, such as its settings.
bool holds_trace_events(const std::string& path);

/// Reads trace-event JSON, as Chrome defines it and PerfFlowAspect writes it, as one run.
///
/// A complete event may come long before its parent, so the first call of `next` reads the whole
/// input into a sorter, and the chunks draw on that.
std::unique_ptr<Reader> open_trace_event_reader(std::string name, std::shared_ptr<Bytes> bytes,
                                                const ReadRequest& request,
                                                const TraceEventSizes& sizes = {});

}  // namespace caliq

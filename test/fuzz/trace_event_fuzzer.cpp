// Any bytes are either refused with an Error or read as trace events or a TAU profile. Trace events
// give the same records however little the reader holds at once, and so with or without its memory
// of lines, which small buffers never hold whole.

#include <caliq/error.hpp>

#include "format/trace_event/trace_event_reader.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

std::string records_of(const std::string& text, const TraceEventSizes& sizes) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = request.runs = true;
  std::string records;
  const auto add = [&](const PlainRecord& record) { records += describe(record) + '\n'; };
  try {
    auto reader =
        open_trace_event_reader("in", open_bytes(memory_input("in", text)), request, sizes);
    for_each_record(
        std::move(reader), catalog, request,
        [&](const PlainRecord& record, const PlainRecord&) { add(record); }, add);
  } catch (const Error&) {
    return "refused\n";
  }
  return records;
}

void check(const std::string& text) {
  if (looks_like_json(text)) {
    require_same(records_of(text, {.buffer_bytes = 3 + text.size() % 13, .events_in_chunk = 2}),
                 records_of(text, {}), "in small parts");
  }
  for (const char* query : {"format trace", "format html", "format flamegraph"}) {
    try {
      answer(query, {text});
    } catch (const Error&) {
      return;
    }
  }
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check({data, size});
  return 0;
}

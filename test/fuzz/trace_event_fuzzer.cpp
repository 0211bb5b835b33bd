// Any bytes are either refused with an Error or read as trace events. They give the same records
// however little the reader holds at once, and so with or without its memory of lines, which small
// buffers never hold whole.

#include <caliq/error.hpp>
#include <optional>

#include "format/trace_event/trace_event_reader.hpp"
#include "test/support/property.hpp"
#include "test/support/views.hpp"

namespace caliq::test {
namespace {

std::optional<std::string> records_of(const std::string& text, const TraceEventSizes& sizes) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = request.runs = true;
  std::string records;
  const auto add = [&](const PlainRecord& record) { records += describe(record); };
  try {
    auto reader =
        open_trace_event_reader("in", open_bytes(memory_input("in", text)), request, sizes);
    for_each_record(
        std::move(reader), catalog, request,
        [&](const PlainRecord& record, const PlainRecord&) { add(record); }, add);
  } catch (const Error&) {
    return std::nullopt;
  }
  return records;
}

void check(std::string text) {
  if (!looks_like_json(text.substr(0, 16))) text.insert(0, "[");
  const auto records = records_of(text, {});
  const TraceEventSizes small{3 + text.size() % 13, 3 + text.size() % 5, 2};
  require_same(records_of(text, small).value_or("refused"), records.value_or("refused"),
               "in small parts");
  if (records) check_views(text);
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check({data, size});
  return 0;
}

// Any bytes are either refused with an Error or read alike at every chunk size, and what was read
// survives being written.

#include <caliq/error.hpp>

#include "format/text/text_reader.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

const std::string refused = "refused\n";

std::string content_of(const std::string& text, std::size_t chunk_bytes) {
  try {
    return describe(read_dataset(text, chunk_bytes));
  } catch (const Error&) {
    return refused;
  }
}

void check(const std::string& text) {
  const std::string content = content_of(text, text_chunk_bytes);
  require_same(content_of(text, 16 + text.size() % 200), content, "in small chunks");
  if (content == refused) return;

  // The second time, the file's scan is modelled on the first.
  const std::string query = "select *,cluster format expand";
  const std::string once = answer(query, {text});
  require_same(answer(query, {text, text}), once + once, "when read twice");
  require_same(answer(query, {answer("format cali", {text})}), once, "when written and read");
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check({data, size});
  return 0;
}

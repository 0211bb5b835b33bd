// Any block is either refused with an Error or read, and what was read survives being written.
// A mutation would never get past a checksum, so unless the bytes start like a file, they are taken
// as a block's head and given the right one.

#include <caliq/error.hpp>

#include "format/compact/framing.hpp"
#include "query/query.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"
#include "test/support/to_compact.hpp"

namespace caliq::test {
namespace {

/// Also says no to a valid block of a million records, which would only be slow.
bool is_short_and_readable(const std::string& file) {
  try {
    QueryOptions options;
    options.read.salvages = true;
    StringOutput count;
    run_query(parse_query("select scale_count(0.001) format expand"), {memory_input("f", file)},
              count, options);
    if (!count.text.empty() && !count.text.starts_with("scount=0")) return false;
    answer("select file,cluster,max(time) where bytes>5 format json", {file});
    read_dataset(file);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void check(const std::string& bytes) {
  const std::string file = compact::looks_compact(bytes) ? bytes : compact_with_head(bytes);
  if (!is_short_and_readable(file)) return;
  const std::string once = answer("format expand", {file});
  require_same(answer("format expand", {answer("format compact", {file})}), once, "when rewritten");
  require_same(answer("where not absent or absent format expand", {file}), once, "when sifted");
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check({data, size});
  return 0;
}

// Any bytes are either refused with an Error or read alike at every chunk size, and what was read
// survives being written.

#include <algorithm>
#include <caliq/error.hpp>

#include "format/compact/framing.hpp"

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

/// For each record without a cluster of its own, the one that it inherits.
std::string clusters_of(const std::string& text, std::size_t chunk_bytes, bool may_guess) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = true;
  request.may_guess = may_guess;
  request.inherited.push_back(catalog.edit().name("cluster"));
  const auto has_cluster = [](const std::vector<Entry>& entries) {
    return std::ranges::any_of(entries, [](const Entry& entry) {
      return entry.attribute.name == "cluster" || entry.attribute.alias == "cluster";
    });
  };
  std::string clusters;
  for_each_record(
      open_text_reader({"in", open_bytes(memory_input("in", text)), catalog, request}, chunk_bytes),
      catalog, request,
      [&](const PlainRecord& record, const PlainRecord& inherited) {
        if (!has_cluster(record.values) && std::ranges::none_of(record.refs, has_cluster))
          clusters += describe(inherited);
      },
      [](const PlainRecord&) {});
  return clusters;
}

/// Enough that those after them become drafts, and with no id that a short input is likely to use.
const std::string& unnamed_nodes() {
  static const std::string lines = [] {
    std::string text = "__rec=node,id=7777000,attr=8,data=filler,parent=3\n";
    for (int id = 7777001; id < 7777260; ++id)
      text += "__rec=node,id=" + std::to_string(id) + ",attr=7777000,data=\n";
    return text;
  }();
  return lines;
}

void check(const std::string& text) {
  // Those go on to the compact reader, which has a fuzzer of its own.
  if (compact::looks_compact(text) || text.contains(compact::magic)) return;
  const std::string content = content_of(text, text_chunk_bytes);
  const std::size_t small = 16 + text.size() % 200;
  require_same(content_of(text, small), content, "in small chunks");
  if (content == refused) return;
  const std::string clusters = clusters_of(text, text_chunk_bytes, false);
  require_same(clusters_of(text, small, false), clusters, "when read ahead");
  try {
    require_same(clusters_of(text, small, true), clusters, "when guessed");
  } catch (const MissedGlobal&) {
    // Only a wrong answer is a fault.
  }

  // The second time, the file's scan is modelled on the first.
  const std::string query = "select *,cluster format expand";
  const std::string once = answer(query, {text});
  require_same(answer(query, {text, text}), once + once, "when read twice");
  require_same(answer(query, {answer("format cali", {text})}), once, "when written and read");

  // A filter that passes all makes the reader leave nodes out, and then put them back.
  const auto after_filler = [&](const std::string& calql) {
    try {
      return answer(calql, {unnamed_nodes() + text});
    } catch (const Error&) {
      return refused;
    }
  };
  require_same(after_filler("where not absent or absent " + query), after_filler(query),
               "when sifted");
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check({data, size});
  return 0;
}

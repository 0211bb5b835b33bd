#include "test/support/views.hpp"

#include <caliq/error.hpp>

#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

std::string answer_or_refusal(const std::string& query, const std::string& content) {
  try {
    return answer(query, {content});
  } catch (const Error&) {
    return "refused\n";
  }
}

}  // namespace

void check_views(const std::string& content) {
  for (const std::string format : {"trace", "html", "flamegraph", "folded", "json-split"})
    answer_or_refusal("format " + format, content);
  const std::string counts = "select count() group by path order by path format expand";
  require_same(
      answer_or_refusal(counts, content),
      answer_or_refusal(counts + " where not (tid and pid and mpi.rank and tau.group and category "
                                 "and event.end#region and not tid)",
                        content),
      "when sifted");
}

}  // namespace caliq::test

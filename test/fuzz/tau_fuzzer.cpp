// Any bytes are either refused with an Error or read as TAU profiles, whose calls form no circle. A
// form feed starts the thread's file for another metric.

#include <algorithm>
#include <caliq/error.hpp>
#include <deque>
#include <stdexcept>

#include "format/tau/records.hpp"
#include "test/support/views.hpp"

namespace caliq::test {
namespace {

std::deque<std::string> profile_texts(std::string_view text) {
  std::deque<std::string> files;
  while (!text.empty()) {
    std::string& file = files.emplace_back(text.substr(0, text.find('\f')));
    text.remove_prefix(std::min(text.size(), file.size() + 1));
    if (!tau::looks_like_profile(file.substr(0, 64)))
      file.insert(0, "1 templated_functions\n# Name Calls\n");
  }
  return files;
}

void require_no_circle(const std::vector<tau::Call>& calls) {
  for (const tau::Call& call : calls) {
    std::size_t steps = 0;
    for (auto at = call.parent; at; at = calls.at(*at).parent) {
      if (++steps == calls.size()) throw std::logic_error("a call is among its own callers");
    }
  }
}

void check_thread(const std::deque<std::string>& files) {
  Arena arena;
  Catalog catalog;
  tau::ThreadContent thread{TauFileName{1, 2, 3}};
  try {
    for (const std::string& file : files)
      thread.profiles.push_back(tau::parse_profile("in", file, false, arena));
    thread.calls = tau::disjoint_calls(thread.profiles, arena);
    require_no_circle(thread.calls);
    Catalog::Editor editor = catalog.edit();
    tau::records_of(thread, editor, {}, arena);
  } catch (const Error&) {
    return;
  }
  if (!files.empty()) check_views(files.front());
}

}  // namespace
}  // namespace caliq::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  caliq::test::check_thread(caliq::test::profile_texts({data, size}));
  return 0;
}

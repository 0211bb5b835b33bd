// Any configuration string, list of patterns or JSON spec is either understood or refused with an
// Error. What follows a NUL is taken as specs, which the string before it may then use.

#include <caliq/error.hpp>
#include <filesystem>

#include "recorder/collect/filter.hpp"
#include "recorder/config/cookbook.hpp"
#include "test/support/sandbox.hpp"

namespace caliq::recorder {
namespace {

void attempt(const auto& step) {
  try {
    step();
  } catch (const Error&) {
    // A refusal is an answer. Any other exception is a fault, and ends the run.
  }
}

void check(const std::string& text, const std::string& json) {
  static const Cookbook built_in;
  Cookbook cookbook = built_in;
  attempt([&] { cookbook.add(read_specs(json)); });
  attempt([&] { read_pairs(json); });
  attempt([&] { std::ignore = Patterns(text).match("solve"); });
  attempt([&] {
    for (const Order& order : cookbook.read(text)) {
      std::ignore = cookbook.manual(order.name);
      for (const auto& [name, value] : order.settings.values) {
        if (name.ends_with("_REGIONS")) std::ignore = Patterns(value).match("solve");
      }
    }
  });
}

}  // namespace
}  // namespace caliq::recorder

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  // A configuration can name files to read; these find only the sandbox's.
  if (bytes.contains('/')) return -1;
  static const caliq::test::Sandbox sandbox;
  const std::filesystem::path start = std::filesystem::current_path();
  std::filesystem::current_path(sandbox.path());
  const std::size_t end = std::min(bytes.find('\0'), size);
  caliq::recorder::check(std::string(bytes.substr(0, end)),
                         std::string(bytes.substr(std::min(end + 1, size))));
  std::filesystem::current_path(start);
  return 0;
}

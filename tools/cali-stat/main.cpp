#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "query/stat/description.hpp"
#include "query/stat/statistics.hpp"
#include "tools/common/tool.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only if an option is misdeclared
int main(int argc, char** argv) {
  caliq::Tool tool("cali-stat", "Counts the records, nodes and values of .cali files.");
  caliq::StatOptions options;
  tool.app().add_flag("-r,--reuse-statistics", options.shows_reuse,
                      "Show how often nodes are used");
  tool.app().add_flag("--verify", options.verifies, "Read every value and check every checksum");
  bool describes = false;
  tool.app()
      .add_flag("--describe", describes, "Say what the inputs are and hold, and how to start")
      ->excludes("--verify", "--reuse-statistics");
  return tool.run(argc, argv, [&] {
    options.read = tool.read_options();
    std::vector<caliq::Input> inputs = tool.inputs();
    caliq::Output& output = tool.open_output(inputs);
    if (describes) return caliq::print_description(std::move(inputs), output, options.read);
    caliq::print_statistics(std::move(inputs), output, options);
  });
}

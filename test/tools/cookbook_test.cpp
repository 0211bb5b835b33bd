// Runs the commands in the cookbook's `console` blocks, and checks what it says that they print.

#include <gtest/gtest.h>

#include <sstream>

#include "test/support/case_file.hpp"

namespace caliq::test {
namespace {

std::vector<Step> read_recipes(const std::string& path) {
  std::vector<Step> steps;
  std::istringstream text(read_file(path));
  bool is_console = false;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    if (line.starts_with("```")) {
      is_console = line == "```console";
    } else if (is_console && line.starts_with("$ ")) {
      steps.push_back({.line = number, .head = line.substr(2)});
    } else if (is_console && line.starts_with("> ")) {
      steps.back().head += '\n' + line.substr(2);
    } else if (is_console) {
      steps.back().expected.out += line + '\n';
    }
  }
  return steps;
}

void check_recipes(const char* path, std::size_t least) {
  const std::vector<Step> steps = read_recipes(path);
  ASSERT_GE(steps.size(), least);
  const Sandbox sandbox;
  for (const Step& step : steps) {
    const testing::ScopedTrace trace(path, step.line, step.head);
    Outcome actual =
        sandbox.run("exec 2>&1; cd '" CALIQ_TEST_SOURCES "/../examples'; " + step.head);
    std::erase(actual.out, '\r');  // CSV's, which a page cannot show
    EXPECT_EQ(without_trailing_blanks(actual.out), without_trailing_blanks(step.expected.out));
    EXPECT_EQ(actual.status, 0);
  }
}

TEST(Cookbook, ShowsWhatItsCommandsPrint) {
  check_recipes(CALIQ_TEST_SOURCES "/../doc/cookbook.md", 11);
}

TEST(Cookbook, WalksThroughAWorkflow) {
  check_recipes(CALIQ_TEST_SOURCES "/../doc/workflow.md", 4);
}

}  // namespace
}  // namespace caliq::test

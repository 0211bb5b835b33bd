// Makes a test of each .test file, and another with its inputs in the compact encoding.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "test/support/case_file.hpp"

namespace caliq::test {
namespace {

namespace fs = std::filesystem;

struct Variant {
  fs::path path;
  std::string encoding;  ///< the FORMAT that inputs are converted to; empty to leave them alone

  friend void PrintTo(const Variant& variant, std::ostream* out) {
    *out << variant.path.parent_path().filename().string() << '/' << variant.path.stem().string()
         << (variant.encoding.empty() ? "" : "/" + variant.encoding);
  }
};

std::vector<Variant> all_variants() {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(CALIQ_TEST_SOURCES)) {
    if (entry.path().extension() == ".test") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<Variant> variants;
  for (const fs::path& path : paths) {
    variants.push_back({path, ""});
    if (!read_case_file(path).is_text_only) variants.push_back({path, "compact"});
  }
  return variants;
}

class CaseFiles : public testing::TestWithParam<Variant> {
 protected:
  /// Under the same name, so that `file` and the messages stay as they are.
  void convert(const std::string& name) const {
    const std::string& encoding = GetParam().encoding;
    if (encoding.empty() || !name.ends_with(".cali")) return;
    const Outcome outcome = sandbox.run("cali-query -q 'format " + encoding + "' " + name +
                                        " >converted && mv converted " + name);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  void check(const Step& step) const {
    const Outcome actual = step.kind == Step::Kind::terminal_command
                               ? sandbox.run_on_terminal(step.head)
                               : sandbox.run(step.head);
    const testing::ScopedTrace trace(GetParam().path.c_str(), step.line, step.head);
    EXPECT_EQ(without_trailing_blanks(actual.out), without_trailing_blanks(step.expected.out));
    EXPECT_EQ(without_trailing_blanks(actual.err), without_trailing_blanks(step.expected.err));
    EXPECT_EQ(actual.status, step.expected.status);
  }

  Sandbox sandbox;
};

TEST_P(CaseFiles, Pass) {
  const CaseFile file = read_case_file(GetParam().path);
  for (const std::string& program : file.needs) {
    if (!fs::exists(CALIQ_PROGRAMS "/" + program)) GTEST_SKIP() << program << " was not built";
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(CALIQ_TEST_SOURCES "/data")) {
    convert(entry.path().filename());
  }
  int commands = 0;
  for (const Step& step : file.steps) {
    if (step.kind == Step::Kind::file) {
      sandbox.write(step.head, without_trailing_blanks(step.expected.out));
      convert(step.head);
    } else {
      check(step);
      ++commands;
    }
  }
  EXPECT_GT(commands, 0);
}

INSTANTIATE_TEST_SUITE_P(, CaseFiles, testing::ValuesIn(all_variants()));

}  // namespace
}  // namespace caliq::test

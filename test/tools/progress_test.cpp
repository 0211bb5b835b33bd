#include <gtest/gtest.h>

#include "test/support/sandbox.hpp"

namespace caliq::test {
namespace {

/// Input that takes longer than the bar waits before it appears.
constexpr const char* slow_count =
    "{ cat second.cali; sleep 0.7; head -c 3000000 /dev/zero | tr '\\0' ' '; echo; } |"
    "cali-query -e -q 'select count()'";

TEST(Progress, ShowsOnATerminalAndIsErasedBeforeTheResult) {
  const std::string shown = Sandbox().run_on_terminal(slow_count).out;
  EXPECT_NE(shown.find(" MB read"), std::string::npos) << shown;
  EXPECT_TRUE(shown.ends_with("\r\x1b[Kcount=2\n")) << shown;
}

TEST(Progress, IsNotWrittenToAFile) {
  const Outcome outcome = Sandbox().run(slow_count);
  EXPECT_EQ(outcome.out, "count=2\n");
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace caliq::test

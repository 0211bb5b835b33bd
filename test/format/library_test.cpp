#include <gtest/gtest.h>

#include <array>
#include <caliq/format.hpp>
#include <filesystem>

#include "test/support/sandbox.hpp"

namespace caliq {
namespace {

class Library : public testing::TestWithParam<Encoding> {
 protected:
  test::Sandbox sandbox;
  const std::string path = sandbox.path() + "/out.cali";
};

TEST_P(Library, ReadsWhatItWrote) {
  const std::array record{
      Entry{"region", "a,b", property::nested, Type::string},
      Entry{"region", "c\n", property::nested, Type::string},
      Entry{"int", std::int64_t{-5}, property::as_value, Type::int64},
      Entry{"pc", std::uint64_t{0xbeef}, property::as_value, Type::address},
      Entry{"time", 0.1, property::as_value, Type::real, "Time", "sec"},
      Entry{"flag", true, property::as_value, Type::boolean},
      Entry{"kind", "double", property::as_value, Type::type},
  };
  FileWriter writer(path, GetParam());
  writer.write(record);
  writer.end_run(std::array{Entry{"ranks", std::int64_t{8}}});
  writer.write(record);
  EXPECT_FALSE(std::filesystem::exists(path));
  writer.close();

  std::string events;
  const auto check = [&](std::span<const Entry> entries) {
    events += "record ";
    const auto same = [](const Entry& a, const Entry& b) {
      return std::tie(a.name, a.value, a.properties, a.type, a.alias, a.unit) ==
             std::tie(b.name, b.value, b.properties, b.type, b.alias, b.unit);
    };
    EXPECT_TRUE(std::equal(entries.begin(), entries.end(), record.begin(), record.end(), same));
  };
  read_file(path, {check, [&](std::string_view file, std::span<const Entry> globals) {
                     EXPECT_EQ(file, path);
                     events +=
                         globals.empty()
                             ? "end "
                             : "ranks=" + std::to_string(std::get<std::int64_t>(globals[0].value)) +
                                   " ";
                   }});
  EXPECT_EQ(events, "record ranks=8 record end ");
}

TEST_P(Library, DoesNotPassOverACutInSilence) {
  FileWriter writer(path, GetParam());
  writer.write(std::array{Entry{"x", 12.5}});
  writer.close();
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 2);
  EXPECT_THROW(read_file(path, {}), Error);
  int warnings = 0;
  read_file(path, {.warning = [&](const std::string&) { ++warnings; }});
  EXPECT_EQ(warnings, 1);
}

TEST_P(Library, RefusesAValueOfAnotherTypeAndAWriteAfterClose) {
  FileWriter writer(path, GetParam());
  EXPECT_THROW(writer.write(std::array{Entry{"x", "many", property::as_value, Type::int64}}),
               Error);
  writer.close();
  EXPECT_THROW(writer.write({}), Error);
}

INSTANTIATE_TEST_SUITE_P(, Library, testing::Values(Encoding::text, Encoding::compact),
                         [](const auto& each) {
                           return each.param == Encoding::text ? "text" : "compact";
                         });

TEST(ReadFile, ReadsEveryPartOfAFileInBothEncodings) {
  const test::Sandbox sandbox;
  const test::Outcome joined = sandbox.run(
      "cali-query --compact profile.cali -o packed && cat profile.cali packed profile.cali "
      ">joined");
  ASSERT_EQ(joined.status, 0) << joined.err;
  const auto records_in = [&](const std::string& name) {
    std::size_t count = 0;
    read_file(sandbox.path() + '/' + name, {[&](std::span<const Entry>) { ++count; }});
    return count;
  };
  EXPECT_EQ(records_in("profile.cali"), 5U);
  EXPECT_EQ(records_in("joined"), 15U);
}

}  // namespace
}  // namespace caliq

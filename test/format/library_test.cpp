#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <caliq/format.hpp>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "format/support/hash.hpp"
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
    EXPECT_TRUE(std::ranges::equal(entries, record, same));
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

TEST_P(Library, ClosesAtTheEndOfItsScopeUnlessByAnException) {
  const auto write = [&](double value, bool fails) {
    FileWriter writer(path, GetParam());
    writer.write(std::array{Entry{"x", value}});
    if (fails) throw std::runtime_error("the program gives up");
  };
  write(1, false);
  EXPECT_THROW(write(2, true), std::runtime_error);
  {
    FileWriter writer(path, GetParam());
    EXPECT_THROW(writer.write(std::array{Entry{"x", "many", property::as_value, Type::int64}}),
                 Error);
  }
  std::vector<Datum> values;
  read_file(path, {[&](std::span<const Entry> record) { values.push_back(record[0].value); }});
  EXPECT_EQ(values, std::vector<Datum>{1.0});
}

std::string spelled_out(std::span<const Entry> record) {
  std::ostringstream text;
  for (const Entry& entry : record) {
    if (entry.value.index() == 0) continue;
    text << entry.name << '|' << entry.unit << '|' << entry.properties << '|'
         << entry.value.index();
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) text << '=' << value << ' ';
        },
        entry.value);
  }
  return text.str();
}

/// Each is at the same address as the one before, and differs from it in at most one thing.
TEST_P(Library, TellsApartRecordsThatAreNearlyAlike) {
  std::string buffers(4 * 64, 'a');
  const std::array<std::size_t, 8> sizes{1, 3, 4, 7, 9, 17, 32, 40};
  const std::array<Datum, 7> values{Datum(), std::int64_t{0}, std::uint64_t{0}, 0.0, -0.0, false,
                                    true};
  const auto text = [&](std::size_t place, std::size_t size) {
    return std::string_view(buffers).substr(64 * place, size);
  };
  std::array record{Entry{"counter", 1.0, 0}, Entry{"region", text(0, 1), property::nested},
                    Entry{text(1, 1), 1.0}, Entry{"note", text(2, 1)}};
  std::mt19937 chance(1);  // NOLINT(*-random-generator-seed)
  std::vector<std::string> written;
  FileWriter writer(path, GetParam());
  for (int step = 0; step < 5000; ++step) {
    const std::size_t size = sizes.at(chance() % sizes.size());
    const Datum& value = values.at(chance() % values.size());
    switch (chance() % 10) {
      case 0: record[0].value = value; break;
      case 1: record[1].value = text(0, size); break;
      case 2: record[2].name = text(1, size); break;
      case 3: record[2].value = value; break;
      case 4: record[2].unit = text(3, size % 2); break;
      default: buffers[64 * (chance() % 4) + chance() % size] ^= 2;
    }
    writer.write(record);
    written.push_back(spelled_out(record));
  }
  writer.close();
  std::vector<std::string> read;
  read_file(path, {[&](std::span<const Entry> entries) { read.push_back(spelled_out(entries)); }});
  ASSERT_EQ(read.size(), written.size());
  for (std::size_t i = 0; i < read.size(); ++i) ASSERT_EQ(read[i], written[i]) << "record " << i;
}

/// The second reader's entries are likely to lie where the first one's did.
TEST_P(Library, CopiesTheRecordsOfOneFileAfterAnother) {
  std::vector<std::string> given;
  FileWriter copy(path, GetParam());
  for (const std::string_view region : {"first", "second"}) {
    const std::string source = sandbox.path() + "/source.cali";
    FileWriter writer(source, GetParam());
    for (std::uint64_t index = 0; index < 10; ++index)
      writer.write(std::array{Entry{"region", region, property::nested}, Entry{"x", index}});
    writer.close();
    read_file(source, {[&](std::span<const Entry> record) {
                for (const auto part : {record, record.first(1)}) {
                  copy.write(part);
                  given.push_back(spelled_out(part));
                }
              }});
  }
  copy.close();
  std::vector<std::string> read;
  read_file(path, {[&](std::span<const Entry> entries) { read.push_back(spelled_out(entries)); }});
  EXPECT_EQ(read.size(), 40U);
  EXPECT_EQ(read, given);
}

/// As a snapshot stores an attribute that would otherwise go into the context tree.
TEST_P(Library, CopiesImmediateValuesOfAnAttributeThatIsNotAsValue) {
  const std::string source = sandbox.path() + "/source.cali";
  {
    std::ofstream file(source);
    file << "__rec=node,id=12,attr=8,data=n,parent=1\n";
    for (int value = 1; value <= 5; ++value) file << "__rec=ctx,attr=12,data=" << value << '\n';
  }
  FileWriter copy(path, GetParam());
  read_file(source, {[&](std::span<const Entry> record) { copy.write(record); }});
  copy.close();
  std::vector<std::int64_t> values;
  read_file(path, {[&](std::span<const Entry> record) {
              values.push_back(std::get<std::int64_t>(record.front().value));
            }});
  EXPECT_EQ(values, (std::vector<std::int64_t>{1, 2, 3, 4, 5}));
}

TEST_P(Library, KeepsRecordsThatEachHaveTheirOwnContext) {
  constexpr std::uint64_t count = 40'000;
  const auto record_for = [](std::uint64_t index) {
    return std::array{Entry{"task", index, 0}, Entry{"region", "main", property::nested},
                      Entry{"region", index % 3 == 0 ? "a" : "b", property::nested},
                      Entry{"x", 2 * index}};
  };
  FileWriter writer(path, GetParam());
  for (std::uint64_t index = 0; index < count; ++index) writer.write(record_for(index));
  writer.close();
  std::uint64_t right = 0;
  read_file(path, {[&](std::span<const Entry> record) {
              if (std::ranges::equal(record, record_for(right), {}, &Entry::value, &Entry::value))
                ++right;
            }});
  EXPECT_EQ(right, count);
}

TEST_P(Library, ReportsAFullDiskThatTheOtherThreadMet) {
  FileWriter writer("/dev/full", GetParam());
  const auto write_many = [&] {
    for (std::uint64_t index = 0; index < 400'000; ++index)
      writer.write(std::array{Entry{"x", index}});
  };
  EXPECT_THROW(write_many(), Error);
  EXPECT_THROW(writer.close(), Error);
}

/// One buffer holds each name in turn, and the file is large enough to be read ahead.
TEST_P(Library, KeepsTheOrderOfALargeFileAndStopsAtAnException) {
  constexpr std::uint64_t count = 300'000;
  const auto noise = [](std::uint64_t index) { return mix(mix(hash_seed, index), index); };
  FileWriter writer(path, GetParam());
  std::string name = "?";
  for (std::uint64_t index = 0; index < count; ++index) {
    name[0] = static_cast<char>('a' + index % 7);
    writer.write(std::array{Entry{"region", name, property::nested}, Entry{"x", noise(index)}});
  }
  writer.close();
  ASSERT_GT(std::filesystem::file_size(path), 2U << 20);

  std::uint64_t right = 0;
  const auto check = [&, caller = std::this_thread::get_id()](std::span<const Entry> record) {
    name[0] = static_cast<char>('a' + right % 7);
    if (record[0].value == Datum(name) && record[1].value == Datum(noise(right)) &&
        std::this_thread::get_id() == caller)
      ++right;
  };
  read_file(path, {check});
  EXPECT_EQ(right, count);
  EXPECT_THROW(read_file(path, {[](std::span<const Entry>) { throw std::range_error("enough"); }}),
               std::range_error);

  std::ofstream(path, std::ios::app) << "__rec=what\n";
  right = 0;
  EXPECT_THROW(read_file(path, {check}), Error);
  EXPECT_GT(right, count / 2);
}

/// Either thread may be the one to meet it.
TEST(ReadFile, ABadValueFarIntoALargeFileComesAfterTheRecordsOfEarlierChunks) {
  constexpr std::uint64_t before = 200'000;
  const test::Sandbox sandbox;
  const std::string path = sandbox.path() + "/large.cali";
  {
    std::ofstream file(path);
    file << "__rec=node,id=12,attr=10,data=1,parent=2\n__rec=node,id=13,attr=8,data=x,parent=12\n";
    for (std::uint64_t index = 0; index < 2 * before; ++index)
      file << "__rec=ctx,attr=13,data=" << index << (index == before ? "?\n" : "\n");
  }
  std::uint64_t next = 0;
  try {
    read_file(path,
              {[&](std::span<const Entry> record) { ASSERT_EQ(record[0].value, Datum(next++)); }});
    ADD_FAILURE() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), path + R"(:200003: "200000?" is not a valid uint for attribute "x")");
  }
  EXPECT_LE(next, before);
  EXPECT_GT(next, before * 9 / 10);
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

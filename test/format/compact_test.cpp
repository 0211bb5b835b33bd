#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "format/compact/decimals.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"
#include "test/support/sandbox.hpp"
#include "test/support/to_compact.hpp"

namespace caliq::test {
namespace {

std::string described(const std::string& bytes) {
  return describe(read_dataset(bytes));
}

TEST(Compact, KeepsEveryBitAtAnyBlockSize) {
  check_property([](Random& random) {
    const Dataset data = odd_dataset(random);
    const std::string text = to_text(data, random);
    require_same(described(answer("format compact", {text})), describe(data), text);
    require_same(described(to_compact(text, 1 + random.below(20), random.one_in(2)).bytes),
                 describe(data), text);
  });
}

/// Columns that follow from one another, exactly or nearly, in records of a few shapes.
Dataset related_columns(Random& random) {
  const auto entry = [](const char* name, Type type, Cell bits) {
    return Entry{{name, type, property::as_value}, bits};
  };
  const Cell spread = random.pick<Cell>({1, 200, 70'000, ~Cell{0}});
  const std::size_t noise = random.pick<std::size_t>({1, 1, 3});
  PlainRun run;
  Cell clock = random.bits();
  for (std::size_t row = 0, rows = 40 * random.amount() + 1; row < rows; ++row) {
    const Cell step = random.bits() % spread;
    const double seconds = static_cast<double>(step % 1'000'000) / random.pick({1e3, 1e6, 1e9});
    PlainRecord& record = run.records.emplace_back();
    record.refs = {
        {Entry{{"region", Type::string, property::nested}, 0, std::to_string(random.below(3))}}};
    record.values = {entry("clock", Type::uint64, clock += step + random.below(noise)),
                     entry("row", Type::int64, row / 7 - 5),
                     entry("seconds", Type::real, Value::of(seconds).cell),
                     entry("same", Type::real, Value::of(seconds).cell)};
    if (!random.one_in(50)) record.values.push_back(entry("step", Type::int64, step));
    if (random.one_in(30)) record.values.push_back(entry("rare", Type::uint64, step + 1));
  }
  return {run};
}

TEST(Compact, KeepsEveryBitOfPredictedColumns) {
  check_property(
      [](Random& random) {
        const Dataset data = related_columns(random);
        require_same(described(answer("format compact", {to_text(data, random)})), describe(data));
      },
      25);
}

TEST(Compact, KeepsEveryBitOfDecimalsAndTheirNeighbours) {
  check_property([](Random& random) {
    const double scale = std::pow(10.0, static_cast<double>(random.below(30)));
    const Cell limit = Cell{1} << random.below(56);
    std::vector<Cell> values;
    for (int i = 0; i < 200; ++i) {
      const double decimal =
          static_cast<double>(random.bits() % limit) / scale * random.pick({1.0, -1.0, 1000.0});
      values.push_back(random.one_in(20)
                           ? random.pick<Cell>({random.bits(), Value::of(decimal).cell + 1})
                           : Value::of(decimal).cell);
    }
    std::vector<Cell> digits = values;
    std::vector<Cell> scales(values.size());
    compact::split_decimals(digits, scales);
    std::vector<Cell> joined(values.size());
    compact::join_decimals(digits, scales, joined.data());
    require_same(testing::PrintToString(joined), testing::PrintToString(values));
  });
}

TEST(Compact, AnswersAsTextDoesWhereverBlocksEnd) {
  check_property(
      [](Random& random) {
        const std::string text = to_text(profile_dataset(random), random);
        const std::string compact = to_compact(text, 1 + random.below(30), random.one_in(2)).bytes;
        for (const char* query :
             {"select cluster,jobsize,count(),inclusive_sum(time) group by path,cluster,jobsize "
              "format json",
              "select path,rank,jobsize where bytes>5,not delta,jobsize>1 format json",
              "where not phase format expand"}) {
          require_same(answer(query, {compact}, 2), answer(query, {text}), query);
        }
      },
      40);
}

TEST(Compact, ReadsConcatenatedFilesAsOne) {
  check_property(
      [](Random& random) {
        Dataset all;
        std::string bytes;
        for (int file = 0; file < 3; ++file) {
          const Dataset data = odd_dataset(random);
          bytes += to_compact(to_text(data, random), 1 + random.below(20)).bytes;
          all.insert(all.end(), data.begin(), data.end());
        }
        require_same(described(bytes), describe(all));
      },
      30);
}

/// These files are frozen: users have files like them. Each has its content as text beside it.
TEST(Compact, OpensTheFilesOfVersion1) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(CALIQ_TEST_SOURCES "/format/version1")) {
    if (entry.path().extension() != ".cali") continue;
    EXPECT_EQ(described(read_file(entry.path())),
              described(read_file(entry.path().string() + ".text.zst")))
        << entry.path();
    ++files;
  }
  EXPECT_EQ(files, 3);
}

}  // namespace
}  // namespace caliq::test

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <map>

#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

const Entry* find_value(const PlainRecord& record, std::string_view name) {
  const auto found = std::ranges::find_if(
      record.values, [&](const Entry& entry) { return entry.attribute.name == name; });
  return found != record.values.end() ? &*found : nullptr;
}

/// The path of a record and each of its ancestors, outermost first.
std::vector<std::string> paths_of(const PlainRecord& record) {
  if (record.refs.empty() || record.refs[0][0].attribute.name != "region") return {""};
  std::vector<std::string> paths;
  for (const Entry& level : record.refs[0]) {
    paths.push_back((paths.empty() ? "" : paths.back() + "/") + level.text);
  }
  return paths;
}

TEST(Aggregation, AgreesWithAPlainLoop) {
  check_property([](Random& random) {
    struct Totals {
      std::uint64_t count = 0;
      std::uint64_t sum = 0;
      std::uint64_t inclusive = 0;
    };
    const Dataset data = profile_dataset(random);
    const auto threshold = static_cast<std::int64_t>(random.below(2000)) - 1000;
    std::map<std::string, Totals> groups;
    for (const PlainRun& run : data) {
      const std::string cluster = run.globals.refs[0][0].text + " ";
      for (const PlainRecord& record : run.records) {
        const Entry* bytes = find_value(record, "bytes");
        const Entry* delta = find_value(record, "delta");
        if (bytes == nullptr || delta == nullptr) continue;
        if (static_cast<std::int64_t>(delta->bits) <= threshold) continue;
        const std::vector<std::string> paths = paths_of(record);
        for (const std::string& path : paths) groups[cluster + path].inclusive += bytes->bits;
        groups[cluster + paths.back()].sum += bytes->bits;
        ++groups[cluster + paths.back()].count;
      }
    }
    std::string expected;
    for (const auto& [key, totals] : groups) {
      const std::string own = std::to_string(totals.count) + " " + std::to_string(totals.sum);
      expected += key + " " + (totals.count > 0 ? own : " ") + " ";
      expected += std::to_string(totals.inclusive) + "\n";
    }
    const std::string query =
        "aggregate count(),sum(bytes),inclusive_sum(bytes) where bytes,delta>" +
        std::to_string(threshold) +
        " group by cluster,path order by cluster,path"
        " format format(\"%cluster% %path% %count% %sum#bytes% %inclusive#bytes%\")";
    require_same(answer(query, {to_text(data, random, random_style(random))}), expected, query);
  });
}

TEST(Aggregation, CombiningPartsEqualsAggregatingTheWhole) {
  check_property([](Random& random) {
    std::string calls = "count()";
    for (const char* call :
         {"sum(bytes)", "sum(delta)", "min(time)", "max(delta)", "avg(bytes)", "avg(time)",
          "variance(delta)", "variance(rank)", "sum(rank)", "scale(time,3)", "scale_count(2)",
          "ratio(bytes,time)", "percent_total(time)", "inclusive_sum(time)", "inclusive_min(delta)",
          "inclusive_max(bytes)", "inclusive_scale(delta,2)", "inclusive_ratio(time,bytes,1e9)",
          "inclusive_percent_total(bytes)"}) {
      if (random.one_in(3)) calls += std::string(",") + call;
    }
    const std::string keys = random.pick({"path", "path,phase", "path,rank", "path,cluster"});
    const std::string query = "select " + keys + "," + calls + " group by " + keys;
    const std::string sorted_table = query + " order by " + keys + " format table";

    const std::vector<std::string> files = random_profiles(random, 1 + random.below(3));
    std::vector<std::string> parts = files;
    for (std::string& part : parts) {
      if (!random.one_in(4)) part = answer(query + " format cali", {part});
    }
    require_same(answer(sorted_table, parts), answer(sorted_table, files), sorted_table);
  });
}

constexpr std::array varied_queries{
    "format cali",
    "select *,cluster,file where delta>900 format json",
    "let r=ratio(bytes,delta) select path,avg(r),variance(r),any(r),inclusive_sum(r) format json",
    "select cluster,jobsize,rank,count(),percent_total(time) format json-split",
    "select time,phase where jobsize=8,rank=1 order by phase desc,time format table",
    "let r=ratio(time,bytes) select sum(r) group by path,rank format tree",
};

void require_same_at_any_thread_count(Random& random, const std::vector<std::string>& files) {
  for (const char* query : varied_queries) {
    require_same(answer(query, files, 2 + static_cast<unsigned>(random.below(6))),
                 answer(query, files, 1), query);
  }
}

TEST(Threads, GiveTheSameOutputWithinLargeFiles) {
  check_property(
      [](Random& random) {
        require_same_at_any_thread_count(
            random, {long_run(random) + random_profiles(random, 1)[0], long_run(random)});
      },
      3);
}

TEST(Threads, GiveTheSameOutputAcrossSmallFiles) {
  check_property(
      [](Random& random) {
        const std::vector<std::string> few = random_profiles(random, 5);
        std::vector<std::string> files(600);
        for (std::string& file : files) file = few[random.below(few.size())];
        require_same_at_any_thread_count(random, files);
      },
      2);
}

TEST(Threads, ReportTheFirstFaultOfTheInput) {
  Random random(1, 50);
  const std::string good = long_run(random);
  const std::string bad = good + "first fault\n" + good + "second fault\n";
  const std::string place =
      "1.cali:" + std::to_string(std::count(good.begin(), good.end(), '\n') + 1) + ": ";
  for (const unsigned threads : {1, 2, 7}) {
    try {
      answer("select count() format table", {good, bad, "third fault\n"}, threads);
      ADD_FAILURE() << "no error with " << threads << " threads";
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with(place)) << error.what();
    }
  }
}

TEST(Inputs, ConcatenatedGiveWhatTheyGiveApart) {
  check_property([](Random& random) {
    const std::vector<std::string> files = random_profiles(random, 2);
    const char* query = random.pick({"format cali", "select *,cluster,jobsize format expand",
                                     "select cluster,path,sum(time) format table"});
    const auto encoded = [&](const std::string& text) {
      return random.one_in(3) ? answer("format compact", {text}) : text;
    };
    require_same(answer(query, {encoded(files[0]) + encoded(files[1])}), answer(query, files),
                 query);
  });
}

}  // namespace
}  // namespace caliq::test

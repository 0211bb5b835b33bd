#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "query/partial/partial.hpp"
#include "query/partial/shared_query.hpp"
#include "query/partial/shares.hpp"
#include "test/support/property.hpp"
#include "test/support/sandbox.hpp"
#include "test/support/thread_peers.hpp"
#include "test/support/to_compact.hpp"

namespace caliq::test {
namespace {

constexpr std::array queries_for_ranks{
    "format cali",
    "select *,cluster,file where delta>900 format json",
    "select path,count(),sum(bytes),sum(delta),min(time),max(phase),avg(time),stddev(delta),"
    "any(delta),inclusive_sum(time),inclusive_min(delta),percent_total(bytes) format table",
    "select rank,median(time),percentile(delta,90),count_distinct(phase),count_distinct(delta),"
    "argmin(time,delta),argmax(rank,path) format table",
    "select sum(bytes) where delta>990 group by rank,delta,jobsize format cali",
    "select globals(),count(),sum(time) format table",
    "select cluster,jobsize,file,rank,count() format json-split",
    "select time,phase,delta order by time desc,delta limit 7 format table",
    "select delta,file limit 5 format expand",
    "select path,sum(time) under absent format tree",
    "select sum(byts) format table",
    "select phase,sum(bytes) pivot rank format table",
    "select max(n) from (select count() as n group by path) format table",
    "select sum(delta) from (select delta order by delta limit 20) format table",
};

/// The output with the warnings, or else the error. `ranks` is 0 for an ordinary query.
std::string outcome(const std::string& text, const std::vector<Input>& inputs, int ranks,
                    QueryOptions options = {}) {
  StringOutput output;
  std::string warnings;
  options.read.warn = [&](const std::string& message) { warnings += message + '\n'; };
  try {
    if (ranks == 0) run_query(parse_query(text), inputs, output, options);
    if (ranks > 0) {
      run_on_ranks(ranks, [&](Peers& peers) {
        if (peers.rank > 0) return serve_query(peers);
        QueryLeader(peers, 0).run(parse_query(text), inputs, output, options);
      });
    }
  } catch (const Error& error) {
    return error.what();
  }
  return output.text + warnings;
}

std::vector<Input> stored(const Sandbox& sandbox, const std::vector<std::string>& files) {
  std::vector<Input> inputs;
  for (const std::string& content : files) {
    const std::string name = std::to_string(inputs.size()) + ".cali";
    sandbox.write(name, content);
    inputs.push_back(describe_input(sandbox.path() + '/' + name));
  }
  return inputs;
}

void require_same_on_ranks(Random& random, const std::vector<std::string>& files) {
  const Sandbox sandbox;
  const std::vector<Input> inputs = stored(sandbox, files);
  for (const char* query : queries_for_ranks) {
    const int ranks = random.pick({1, 2, 3, 5, 8, 13});
    QueryOptions options;
    options.read.threads = random.pick({1U, 3U});
    options.read.memory_budget = random.pick({std::size_t{1} << 12, std::size_t{1} << 30});
    require_same(outcome(query, inputs, ranks, options), outcome(query, inputs, 0),
                 query + (" on " + std::to_string(ranks)));
  }
}

TEST(Ranks, PrintWhatOneProcessPrints) {
  check_property(
      [](Random& random) {
        std::vector<std::string> files = random_profiles(random, 1 + random.below(6));
        for (std::string& file : files) {
          if (random.one_in(2))
            file = to_compact(file, 1 + random.below(20), random.one_in(2)).bytes;
        }
        require_same_on_ranks(random, files);
      },
      25);
}

TEST(Ranks, ShareALargeTextFile) {
  check_property(
      [](Random& random) {
        require_same_on_ranks(
            random, {long_run(random) + random_profiles(random, 1)[0] + long_run(random)});
      },
      2);
}

TEST(Ranks, AgreeOnSumsThatAreNotExact) {
  check_property(
      [](Random& random) {
        std::string text =
            "__rec=node,id=12,attr=10,data=1,parent=5\n__rec=node,id=13,attr=8,data=x,parent=12\n";
        long double exact = 0;
        for (int i = 0; i < 20'000; ++i) {
          const double x = std::ldexp(1.0 / static_cast<double>(3 + random.below(1000)),
                                      static_cast<int>(random.below(30)));
          text += "__rec=ctx,attr=13,data=" + to_string(Value::of(x)) + '\n';
          exact += x;
        }
        const Sandbox sandbox;
        const auto inputs = stored(sandbox, {text, to_compact(text, 500).bytes});
        const auto result = [&](const std::string& call, int ranks) {
          return std::stod(
              outcome("select " + call + " as y format expand", inputs, ranks).substr(2));
        };
        EXPECT_NEAR(result("sum(x)", 0) / static_cast<double>(2 * exact), 1, 1e-12);
        for (const char* call : {"sum(x)", "avg(x)", "variance(x)"}) {
          for (const int ranks : {2, 3, 13})
            EXPECT_NEAR(result(call, ranks) / result(call, 0), 1, 1e-12) << call << ranks;
        }
      },
      5);
}

TEST(Ranks, KeepARunWholeWhereTimeFollowsFromAllOfIt) {
  std::string text =
      "__rec=node,id=12,attr=10,data=276,parent=3\n__rec=node,id=13,attr=8,data=region,parent=12\n"
      "__rec=node,id=14,attr=10,data=1,parent=5\n"
      "__rec=node,id=15,attr=8,data=inclusive#sum#time.duration,parent=14\n"
      "__rec=node,id=16,attr=13,data=main\n__rec=node,id=17,attr=13,data=part,parent=16\n"
      "__rec=ctx,ref=16,attr=15,data=5000\n";
  for (int i = 0; i < 4000; ++i) text += "__rec=ctx,ref=17,attr=15,data=1\n";
  const Sandbox sandbox;
  EXPECT_EQ(outcome("select path,sum(time) format expand",
                    stored(sandbox, {to_compact(text, 10).bytes}), 8),
            "path=main,sum#time=1000\npath=main/part,sum#time=4000\n");
}

TEST(Ranks, GroupTogetherKeysThatFilesDefineInAnotherOrder) {
  const auto file = [](const std::string& first, const std::string& second) {
    return "__rec=node,id=12,attr=10,data=1,parent=1\n__rec=node,id=13,attr=8,data=" + first +
           ",parent=12\n__rec=node,id=14,attr=8,data=" + second +
           ",parent=12\n__rec=ctx,attr=13=14,data=1=1\n";
  };
  const Sandbox sandbox;
  EXPECT_EQ(outcome("select a,b,count() format expand",
                    stored(sandbox, {file("a", "b"), file("b", "a")}), 2),
            "a=1,b=1,count=2\n");
}

TEST(Ranks, ReportTheFirstFaultAtItsLine) {
  Random random(1, 50);
  const std::string good = long_run(random);
  const Sandbox sandbox;
  const std::vector<Input> inputs =
      stored(sandbox, {good + good + "first fault\n" + good + "second fault\n", "third fault\n"});
  for (const char* query : {"select count()", "format expand"}) {
    const std::string expected = outcome(query, inputs, 0);
    EXPECT_NE(expected.find("0.cali:"), std::string::npos) << expected;
    for (const int ranks : {2, 3, 8}) EXPECT_EQ(outcome(query, inputs, ranks), expected);
  }
  QueryOptions options;
  options.read.skips_bad_files = true;
  EXPECT_EQ(outcome("select count()", inputs, 3, options), "every input was skipped");
}

TEST(Shares, AreOfAboutOneSizeAndCoverEachByteOnce) {
  check_property([](Random& random) {
    std::vector<Input> inputs(1 + random.amount());
    std::uint64_t total = 0;
    for (Input& input : inputs) total += input.size = (1 + random.below(1000)) << 24;
    const std::size_t count = 1 + random.below(40);
    std::uint64_t covered = 0;
    for (const Share& share : deal(inputs, count, 0)) {
      std::uint64_t bytes = 0;
      for (const Input& input : share)
        bytes += std::min(input.part.end, input.size) - input.part.begin;
      if (bytes > total / count + (std::uint64_t{201} << 24)) throw Error("a share is too large");
      covered += bytes;
    }
    require_same(std::to_string(covered), std::to_string(total));
  });
}

TEST(Shares, GiveEachRankOneOfAsManyCompressedFiles) {
  std::vector<Input> inputs;
  for (const std::uint64_t size : {99, 100, 101, 98, 102})
    inputs.push_back({.name = "trace.cali.zst", .size = size << 20});
  for (const Share& share : deal(inputs, inputs.size(), 1 << 20)) {
    ASSERT_EQ(share.size(), 1U);
    EXPECT_EQ(share.front().part.begin, 0U);
  }
}

TEST(PartialResults, AreRefusedIfDamagedOrOfAnotherQuery) {
  Random random(1, 20);
  const Input input = memory_input("0.cali", random_profiles(random, 1)[0]);
  const auto join = [&](const std::string& text, const std::string& partial) {
    Catalog catalog;
    const calql::Query query = parse_query(text);
    const Plan plan = bind(query, catalog, {});
    Supply supply{[&](const Job& job, Stage& first) {
      return read_inputs(job, {input}, plan.request, first, {});
    }};
    if (!partial.empty()) supply.partials.push_back(source_of(partial));
    StringOutput output;
    write_partial(ReadOptions().job(catalog), {query, plan}, supply, output);
    return output.text;
  };
  std::string partial = join("select sum(time)", "");
  EXPECT_NE(join("select sum(time)", partial), partial);
  EXPECT_THROW(join("select max(time)", partial), Error);
  EXPECT_THROW(join("select sum(time)", partial.substr(0, partial.size() - 1)), Error);
  partial[partial.size() / 2] ^= 1;
  EXPECT_THROW(join("select sum(time)", partial), Error);
}

}  // namespace
}  // namespace caliq::test

// Inputs with very many contexts, or very deep ones.

#include <gtest/gtest.h>

#include <algorithm>

#include "query/bind/plan.hpp"
#include "query/pipeline.hpp"
#include "query/query.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

/// With every node of every record, whatever the query needs.
std::string unsifted_answer(const std::string& query, const std::string& file) {
  Catalog catalog;
  const ReadOptions options;
  const Job job = options.job(catalog);
  Plan plan = bind(parse_query(query), catalog, {});
  if (!plan.request.context) throw std::logic_error("nothing is sifted for " + query);
  plan.request.context.reset();
  StringOutput output;
  const auto presentation = make_presentation(job, *plan.presentation, output);
  Pipeline(job, plan, *presentation).run([&](Stage& first) {
    read_inputs(job, {memory_input("0.cali", file)}, plan.request, first, options);
  });
  return output.text;
}

/// Nearly each record has nodes of its own, before, between and after its regions.
Dataset with_own_contexts(Random& random) {
  Dataset data = profile_dataset(random);
  for (PlainRun& run : data) {
    const std::vector<PlainRecord> few = run.records;
    for (std::size_t i = random.one_in(8) ? 5000 : 300; i > 0; --i)
      run.records.push_back(few[random.below(few.size())]);
    for (PlainRecord& record : run.records) {
      record.refs.push_back({{{"peer", Type::int64}, random.below(1000)}});
      std::vector<Entry>& chain = record.refs[random.below(record.refs.size())];
      chain.insert(chain.begin() + static_cast<std::ptrdiff_t>(random.below(chain.size() + 1)),
                   {{"block"}, 0, std::to_string(random.below(1000))});
    }
  }
  return data;
}

TEST(Contexts, LeavingOutUnnamedNodesChangesNoAnswer) {
  check_property(
      [](Random& random) {
        const std::string text = to_text(with_own_contexts(random), random, random_style(random));
        for (const std::string& file : {text, answer("format compact", {text})}) {
          for (const char* query :
               {"select path,cluster,sum(bytes) format table", "select phase,block format expand",
                "select region,max(peer) where not phase format json", "where peer<300 format cali",
                "where region=io format json", "where phase=loop aggregate count() format csv",
                "let block=first(delta) if rank=1 select count() where block format table"})
            require_same(answer(query, {file}, 2), unsifted_answer(query, file), query);
        }
      },
      3);
}

/// A subquery keeps its shapes in the catalog, where a plain listing drops them with their batch.
TEST(Contexts, ShapesThatNeverRepeatPrintLikeOthers) {
  check_property(
      [](Random& random) {
        Dataset data{odd_dataset(random).front()};
        std::vector<PlainRecord>& records = data[0].records;
        for (Cell number = 0, few = records.size(); number < 1200; ++number) {
          PlainRecord record = records[random.below(few)];
          record.refs.push_back({{{"serial number", Type::uint64}, number}});
          records.push_back(std::move(record));
        }
        const std::string text = to_text(data, random);
        for (const std::string& file : {text, answer("format compact", {text})}) {
          for (const std::string query : {"format json", "format expand", "format jsonl",
                                          "format cali", "where \"serial number\">9 format json"})
            require_same(answer(query, {file}), answer("from (select *) " + query, {file}), query);
        }
      },
      2);
}

std::string joined(const std::vector<Entry>& levels) {
  std::string text;
  for (const Entry& level : levels) text += '/' + level.text;
  return text.substr(1);
}

/// Its chains have a few levels, and may continue in a second reference. Gives each record's path.
std::vector<std::string> add_paths(Random& random, PlainRun& run, std::size_t least_depth) {
  std::vector<std::string> paths;
  for (Cell number = 0; number < 30; ++number) {
    std::vector<Entry> levels(least_depth + random.below(4),
                              {{"region", Type::string, property::nested}});
    for (Entry& level : levels) level.text = random.pick({"a", "a", "", "a b", "a/", "/a", "a0"});
    paths.push_back(joined(levels));
    PlainRecord& record = run.records.emplace_back();
    const auto cut = levels.begin() + static_cast<std::ptrdiff_t>(random.below(levels.size()));
    record.refs = {{cut, levels.end()}};
    if (cut != levels.begin()) record.refs.emplace_back(levels.begin(), cut);
    record.values = {{{"n", Type::uint64, property::as_value}, number}};
  }
  return paths;
}

TEST(Contexts, PathsCompareAsTheirText) {
  check_property([](Random& random) {
    Dataset data(1);
    std::vector<std::string> paths = add_paths(random, data[0], 1);
    const std::string bound = paths[0];
    std::erase_if(paths, [&](const std::string& path) { return path > bound; });
    std::ranges::sort(paths);
    std::string expected;
    for (const std::string& path : paths) expected += path + '\n';
    const std::string query = "where path<=\"" + bound + "\" order by path format format(%path%)";
    require_same(answer(query, {to_text(data, random)}), expected, query);
  });
}

TEST(Contexts, ATableShowsTheEndsOfADeepPath) {
  check_property(
      [](Random& random) {
        Dataset data(1);
        add_paths(random, data[0], 300);
        const std::string text = to_text(data, random);
        const std::string format = random.pick({" format table", " format table(9)"});
        require_same(answer("select path as p,n" + format, {text}),
                     answer("from (select path as p,n) select p,n" + format, {text}));
      },
      2);
}

/// In one batch, far more keys than it looks up, and each of them twice.
TEST(Contexts, GroupsThatSeldomRepeatAreStillMerged) {
  constexpr int keys = 15'000;
  std::string text =
      "__rec=node,id=20,attr=10,data=1,parent=1\n__rec=node,id=21,attr=8,data=k,parent=20\n"
      "__rec=node,id=22,attr=8,data=x,parent=20\n";
  std::string expected;
  for (int x = 0; x < 2 * keys; ++x) {
    const std::string key = std::to_string(x * 7 % keys);
    text += "__rec=ctx,attr=21=22,data=" + key + '=' + std::to_string(x) + '\n';
    if (x >= keys) continue;
    expected += key + ",2,2,1," + std::to_string(x) + ',' + std::to_string(x + keys / 2) + "\r\n";
  }
  const std::string query =
      "select k,count() as a,count_distinct(x) as b,count_distinct(k) as c,any(x) as d,"
      "median(x) as e format csv";
  for (const std::string& file : {text, answer("format compact", {text})})
    require_same(answer(query, {file}, 2), "k,a,b,c,d,e\r\n" + expected);
}

/// A name is on the records of the first run, and a global of the second.
TEST(Contexts, AGlobalIsFoundAheadThoughAnEarlierRunHadItsName) {
  std::string text =
      "__rec=node,id=20,attr=10,data=1,parent=1\n__rec=node,id=21,attr=8,data=rank,parent=20\n"
      "__rec=node,id=22,attr=8,data=x,parent=20\n__rec=ctx,attr=21=22,data=0=1\n__rec=globals\n";
  for (int i = 0; i < 150'000; ++i) text += "__rec=ctx,attr=22,data=1\n";
  text +=
      "__rec=node,id=23,attr=10,data=513,parent=1\n__rec=node,id=24,attr=8,data=rank,parent=23\n"
      "__rec=globals,attr=24,data=7\n";
  for (const std::string& file : {text, answer("format compact", {text})}) {
    EXPECT_EQ(answer("select rank,sum(x) format expand", {file}),
              "rank=0,sum#x=1\nrank=7,sum#x=150000\n");
  }
}

/// One long run has `rank` on its records, but for `lacking` of them, and also as a global.
std::string run_with_rank_twice(int lacking) {
  std::string text =
      "__rec=node,id=20,attr=10,data=1,parent=1\n__rec=node,id=22,attr=8,data=x,parent=20\n";
  for (int i = 0; i < 100'000; ++i) {
    if (i == lacking) text += "__rec=node,id=21,attr=8,data=rank,parent=20\n";
    text += i < lacking ? "__rec=ctx,attr=22,data=1\n" : "__rec=ctx,attr=21=22,data=0=1\n";
  }
  return text +
         "__rec=node,id=23,attr=10,data=513,parent=1\n__rec=node,id=24,attr=8,data=rank,parent=23\n"
         "__rec=globals,attr=24,data=7\n";
}

TEST(Contexts, AGlobalWithTheNameOfAValueIsNeverMissedInSilence) {
  std::string later_run;
  for (int i = 0; i < 5000; ++i) later_run += "__rec=ctx,attr=22,data=0\n";
  const std::string run = run_with_rank_twice(3);
  const std::string merged = run + later_run;
  for (const std::string& file : {run, merged, answer("format compact", {merged})}) {
    EXPECT_EQ(answer("select rank,sum(x) where x=1 format expand", {file}),
              "rank=7,sum#x=3\nrank=0,sum#x=99997\n");
    EXPECT_EQ(answer("select rank limit 4 format csv", {file}), "rank\r\n7\r\n7\r\n7\r\n0\r\n");
  }

  const std::string streaming = "select x where rank=7 format expand";
  EXPECT_EQ(answer(streaming, {run}), "x=1\nx=1\nx=1\n");
  EXPECT_EQ(answer(streaming, {run_with_rank_twice(0) + later_run}), "");
  EXPECT_EQ(answer(streaming, {run_with_rank_twice(99'999) + later_run}).size(), 4 * 99'999);
  try {
    answer(streaming, {merged});
    ADD_FAILURE() << "the first records were read without their rank";
  } catch (const MissedGlobal& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("0.cali:100006: \"rank\" is both a global"))
        << error.what();
  }
}

}  // namespace
}  // namespace caliq::test

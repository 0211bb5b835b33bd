#include <gtest/gtest.h>

#include <algorithm>

#include "format/text/text_reader.hpp"
#include "test/support/answer.hpp"
#include "test/support/property.hpp"

namespace caliq::test {
namespace {

std::size_t random_chunk_bytes(Random& random) {
  return 1 + random.below(random.pick<std::size_t>({40, 400, 4000}));
}

TEST(TextReader, ReadsEverySpellingAtAnyChunkSize) {
  check_property([](Random& random) {
    const Dataset data = odd_dataset(random);
    const std::string text = to_text(data, random, random_style(random));
    require_same(describe(read_dataset(text)), describe(data), text);
    require_same(describe(read_dataset(text, random_chunk_bytes(random))), describe(data), text);
  });
}

TEST(TextReader, TellsApartConcatenatedFilesWithoutGlobals) {
  check_property([](Random& random) {
    Dataset all;
    std::string text;
    for (std::size_t files = 2 + random.below(2); files > 0; --files) {
      const PlainRun run{odd_dataset(random).front().records, {}};
      const std::string file = to_text({run}, random, random_style(random));
      text += file.substr(0, file.rfind("__rec=globals"));
      all.push_back(run);
    }
    require_same(describe(read_dataset(text, random_chunk_bytes(random))), describe(all), text);
  });
}

TEST(TextReader, LooksAheadForTheGlobalsOfEachRun) {
  check_property([](Random& random) {
    const Dataset data = profile_dataset(random);
    std::string expected;
    for (const PlainRun& run : data) {
      const std::string globals =
          run.globals.refs[0][0].text + std::to_string(run.globals.values[0].bits) + "\n";
      for (std::size_t i = 0; i < run.records.size(); ++i) expected += globals;
    }

    Catalog catalog;
    ReadRequest request;
    for (const char* name : {"cluster", "jobsize"}) {
      request.inherited.push_back(catalog.edit().name(name));
    }
    const std::string text = to_text(data, random, random_style(random));
    auto reader =
        open_text_reader({"memory", open_bytes(memory_input("memory", text)), catalog, request},
                         random_chunk_bytes(random));
    std::string actual;
    const auto note = [&](const PlainRecord&, const PlainRecord& inherited) {
      std::string cluster;
      Cell jobsize = 0;
      for (const Entry& entry : inherited.values) {
        cluster += entry.text;
        jobsize += entry.bits;
      }
      actual += cluster + std::to_string(jobsize) + "\n";
    };
    for_each_record(std::move(reader), catalog, request, note, [](const PlainRecord&) {});
    require_same(actual, expected, text);
  });
}

TEST(TextReader, KeepsEveryWholeRecordOfAFileCutAnywhere) {
  check_property([](Random& random) {
    PlainRun run{odd_dataset(random).front().records, {}};
    std::string text = to_text({run}, random);
    text.resize(text.find('\n') + 1 + random.below(text.size() - text.find('\n')));
    const std::string_view whole_lines(text.data(), text.rfind('\n'));
    std::size_t records = 0;
    for (std::size_t at = 0; (at = whole_lines.find("\n__rec=ctx", at)) != text.npos; ++at) {
      ++records;
    }
    run.records.resize(records);
    require_same(describe(read_dataset(text, random_chunk_bytes(random))), describe({run}), text);
  });
}

/// Such a line would start another file, or end the run, if it were whole.
TEST(TextReader, ACutLastLineLeavesNoTrace) {
  const std::string whole =
      "__rec=node,id=20,attr=10,data=1,parent=1\n__rec=node,id=21,attr=8,data=x,parent=20\n"
      "__rec=ctx,attr=21,data=5\n";
  for (const char* line :
       {"__rec=node,id=20,attr=10,data=-", "__rec=node,id=20,attr=99,data=1",
        "__rec=node,id=21,attr=8,data=y,parent=99", "__rec=globals,attr=21,data=-"}) {
    for (const std::size_t chunk_bytes : {7, 4000})
      EXPECT_EQ(describe(read_dataset(whole + line, chunk_bytes)), describe(read_dataset(whole)))
          << line;
  }
}

TEST(TextWriter, WriteThenReadIsTheIdentity) {
  check_property([](Random& random) {
    const Dataset data = odd_dataset(random);
    const std::string written = answer("format cali", {to_text(data, random)});
    require_same(describe(read_dataset(written)), describe(data), written);
    require_same(answer("format cali", {written}), written, "when written again");
  });
}

TEST(TextWriter, MergingFilesKeepsEachRun) {
  check_property([](Random& random) {
    Dataset all;
    std::vector<std::string> files(2 + random.below(3));
    for (std::string& file : files) {
      const Dataset data = profile_dataset(random);
      file = to_text(data, random, random_style(random));
      all.insert(all.end(), data.begin(), data.end());
    }
    require_same(describe(read_dataset(answer("format cali", files))), describe(all));
  });
}

}  // namespace
}  // namespace caliq::test

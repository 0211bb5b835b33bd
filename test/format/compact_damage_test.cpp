#include <gtest/gtest.h>

#include <caliq/error.hpp>

#include "format/compact/framing.hpp"
#include "format/compact/wire.hpp"
#include "query/query.hpp"
#include "test/support/answer.hpp"
#include "test/support/random_data.hpp"
#include "test/support/to_compact.hpp"

namespace caliq::test {
namespace {

using compact::BlockHeader;

constexpr std::size_t block_records = 1100;
constexpr std::size_t record_count = 3 * block_records;

/// Record n has `n`, and `noise` that is large enough for a section of its own.
std::string numbered_records(std::size_t count, const std::string& run) {
  std::string text =
      "__rec=node,id=20,attr=10,data=1,parent=2\n__rec=node,id=21,attr=8,data=n,parent=20\n"
      "__rec=node,id=22,attr=8,data=noise,parent=20\n__rec=node,id=23,attr=10,data=512,parent=3\n"
      "__rec=node,id=24,attr=8,data=run,parent=23\n__rec=node,id=25,attr=24,data=" +
      run + "\n";
  Random random(1, 1);
  for (std::size_t n = 0; n < count; ++n) {
    text += "__rec=ctx,attr=21=22,data=" + std::to_string(n) + "=" +
            std::to_string(random.below(4)) + "\n";
  }
  return text + "__rec=globals,ref=25\n";
}

class Damage : public testing::Test {
 protected:
  std::string ask(const std::string& query, const std::string& bytes, bool salvages = false) {
    warnings.clear();
    QueryOptions options;
    options.read.salvages = salvages;
    options.read.warn = [&](const std::string& warning) { warnings += warning + '\n'; };
    StringOutput output;
    run_query(parse_query(query + " format expand"), {memory_input("f", bytes)}, output, options);
    return output.text;
  }

  std::string error_of(const std::string& query, const std::string& bytes) {
    try {
      return "no error: " + ask(query, bytes);
    } catch (const Error& error) {
      return error.what();
    }
  }

  [[nodiscard]] std::string with_flipped_bit(std::size_t offset, unsigned bit = 0) const {
    std::string bytes = file.bytes;
    bytes[offset] = static_cast<char>(bytes[offset] ^ 1 << bit);
    return bytes;
  }

  /// In the last section of a block, which is that of `noise`.
  [[nodiscard]] std::string with_damaged_noise(std::size_t block) const {
    return with_flipped_bit(file.block_ends[block] - 5);
  }

  [[nodiscard]] std::string with_block_before_the_second(BlockHeader header) const {
    Buffer bytes;
    bytes.append(std::string_view(file.bytes).substr(0, file.block_ends[0]));
    header.put(bytes);
    bytes.append('x', std::min<std::size_t>(header.body_size, 10));
    return std::string(bytes.view()) + file.bytes.substr(file.block_ends[0]);
  }

  const CompactFile file = to_compact(numbered_records(record_count, "first"), block_records);
  std::string warnings;
};

TEST_F(Damage, ACutAtAnyByteLeavesEveryWholeBlock) {
  std::size_t blocks = 0;
  for (std::size_t size = 1; size < file.bytes.size(); ++size) {
    if (size == file.block_ends[blocks]) ++blocks;
    const std::size_t records = blocks > 0 ? file.records_by_block[blocks - 1] : 0;
    const std::string expected = records > 0 ? "count=" + std::to_string(records) +
                                                   ",max#n=" + std::to_string(records - 1) + "\n"
                                             : "";
    ASSERT_EQ(ask("select count(),max(n)", file.bytes.substr(0, size)), expected) << size;
    ASSERT_NE(warnings.find("the file is cut short"), std::string::npos) << size;
  }
  EXPECT_EQ(blocks, 3);
}

TEST_F(Damage, AFlippedBitInAnyByteIsAnErrorWithAnOffset) {
  Random random(2, 1);
  for (std::size_t offset = 0; offset < file.bytes.size(); ++offset) {
    const std::string error =
        error_of("select run,sum(n),sum(noise)",
                 with_flipped_bit(offset, static_cast<unsigned>(random.below(8))));
    ASSERT_TRUE(error.starts_with("f: byte ")) << offset << ": " << error;
    const std::size_t named = std::stoul(error.substr(std::string_view("f: byte ").size()));
    ASSERT_LE(named, offset);
    ASSERT_LT(offset - named, file.block_ends[0]);
  }
}

TEST_F(Damage, AColumnThatIsNotNamedIsNotRead) {
  EXPECT_EQ(ask("select max(n)", with_damaged_noise(1)), "max#n=3299\n");
  EXPECT_NE(error_of("select max(noise)", with_damaged_noise(1)).find("checksum"),
            std::string::npos);
}

TEST_F(Damage, ABlockThatWhereExcludesIsNotRead) {
  for (const char* condition : {"n<1100", "n>2199", "not n<2200", "run=other"}) {
    const std::string query = std::string("select count(),sum(noise) where ") + condition;
    EXPECT_EQ(ask(query, with_damaged_noise(1)), ask(query, file.bytes)) << condition;
  }
  EXPECT_NE(error_of("select sum(noise) where n<1101", with_damaged_noise(1)).find("checksum"),
            std::string::npos);
}

TEST_F(Damage, SalvageKeepsEveryOtherBlockAndCountsTheLoss) {
  const std::size_t second = file.block_ends[0];
  for (const std::size_t offset :
       {second, second + 5, second + BlockHeader::size + 3, file.block_ends[1] - 5}) {
    EXPECT_EQ(ask("select run,count()", with_flipped_bit(offset), true), "run=first,count=2200\n");
    EXPECT_EQ(warnings, "f: byte " + std::to_string(second) + ": " +
                            std::to_string(file.block_ends[1] - second) +
                            " damaged bytes are skipped; 1100 records are lost\n");
  }
}

TEST_F(Damage, SalvageLosesNothingWithTheHeaderOfAFile) {
  std::string bytes = file.bytes;
  bytes.replace(0, 4, "oops");
  EXPECT_EQ(ask("select run,count()", bytes + bytes, true), "run=first,count=6600\n");
  const std::string rest = ": 8 damaged bytes are skipped; no record is lost\n";
  EXPECT_EQ(warnings, "f: byte 0" + rest + "f: byte " + std::to_string(bytes.size()) + rest);
}

TEST_F(Damage, SalvageReadsPastALostFirstPage) {
  std::string bytes = file.bytes;
  std::fill_n(bytes.begin(), 100, '\0');
  EXPECT_EQ(ask("select count(),min(n)", bytes, true), "count=2200,min#n=1100\n");
}

TEST_F(Damage, SalvageNeverGivesRecordsTheGlobalsOfTheNextRun) {
  const CompactFile pack =
      to_compact(numbered_records(15, "first") + numbered_records(25, "second"), 10);
  std::string bytes = pack.bytes;
  bytes[pack.block_ends[0] + 3] ^= 1;
  EXPECT_EQ(ask("select run,count()", bytes, true), "count=10\nrun=second,count=20\n");
  EXPECT_TRUE(warnings.ends_with("10 records are lost, and the end and globals of 1 run\n"))
      << warnings;
}

TEST_F(Damage, ACutRunKeepsTheGlobalsThatWereWrittenEarly) {
  const CompactFile early = to_compact(numbered_records(25, "first"), 10, true);
  EXPECT_EQ(ask("select run,count()", early.bytes.substr(0, early.block_ends[1] + 9)),
            "run=first,count=20\n");
}

TEST_F(Damage, AFileMayFollowOneThatWasCut) {
  EXPECT_EQ(ask("select run,count()", file.bytes.substr(0, file.block_ends[0]) + file.bytes),
            "count=1100\nrun=first,count=3300\n");
  EXPECT_NE(warnings.find("cut short"), std::string::npos);
  EXPECT_EQ(
      ask("select run,count()", file.bytes.substr(0, file.block_ends[0] + 50) + file.bytes, true),
      "count=1100\nrun=first,count=3300\n");
}

TEST_F(Damage, AMissingBlockIsAnError) {
  const std::string bytes =
      file.bytes.substr(0, file.block_ends[0]) + file.bytes.substr(file.block_ends[1]);
  EXPECT_NE(error_of("select count()", bytes).find("1100 records are missing"), std::string::npos);
}

TEST_F(Damage, AnUnknownBlockIsSkippedOnlyIfItIsOptional) {
  EXPECT_EQ(ask("select count()", with_block_before_the_second({.kind = 0x80, .body_size = 10})),
            "count=3300\n");
  EXPECT_NE(error_of("select count()", with_block_before_the_second({.kind = 2, .body_size = 10}))
                .find("need a newer caliq"),
            std::string::npos);
}

TEST_F(Damage, ANewerVersionSaysSo) {
  std::string bytes = file.bytes;
  bytes.replace(compact::magic.size(), 2, "\x02\xfd");
  EXPECT_NE(error_of("select count()", bytes).find("this is version 2 of the compact format"),
            std::string::npos);
}

TEST_F(Damage, ALengthThatLiesIsRefusedBeforeItIsAllocated) {
  const auto head = [](std::initializer_list<std::uint64_t> numbers) {
    Buffer bytes;
    for (const std::uint64_t number : numbers) compact::put_varint(bytes, number);
    return compact_with_head(std::string(bytes.view()));
  };
  constexpr std::uint64_t huge = 4'000'000;
  EXPECT_EQ(error_of("", head({0, huge})),
            "f: byte 8: the block is malformed: the number of nodes is out of range");
  EXPECT_EQ(error_of("", head({0, 0, huge})),
            "f: byte 8: the block is malformed: the number of lists is out of range");
  EXPECT_EQ(error_of("", head({0, 0, 1, 0, 1, 0, huge})),
            "f: byte 8: the block is malformed: a shape's size is out of range");
  EXPECT_NE(
      error_of("", with_block_before_the_second({.body_size = ~0U})).find("larger than the limit"),
      std::string::npos);

  Buffer bomb;
  bomb.append('\0', 5);  // no nodes, lists, shapes or global attributes
  compact::put_varint(bomb, 50 * huge);
  compact::put_varint(bomb, 4);
  compact::put_fixed(bomb, compact::checksum("tiny"));
  EXPECT_EQ(error_of("select file", compact_with_head(std::string(bomb.view()), "tiny")),
            "f: byte 8: the block is malformed: a size is larger than its data allows");
}

}  // namespace
}  // namespace caliq::test

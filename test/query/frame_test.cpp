// test/python/ checks what frames hold. This runs them under the sanitizers.

#include <gtest/gtest.h>

#include "query/frame/arrow.hpp"
#include "query/frame/frame_output.hpp"
#include "query/frame/plain_arrays.hpp"
#include "query/profiles/profiles.hpp"

namespace caliq::test {
namespace {

constexpr std::size_t frame_runs = 600;
constexpr std::size_t frame_records = 20;

/// In each run, x counts up in main/solve, and every other record is in main and has no x.
std::vector<Input> frame_inputs() {
  std::string text =
      "__rec=node,id=12,attr=10,data=256,parent=3\n__rec=node,id=13,attr=8,data=region,parent=12\n"
      "__rec=node,id=14,attr=10,data=1,parent=1\n__rec=node,id=15,attr=8,data=x,parent=14\n"
      "__rec=node,id=16,attr=13,data=main\n__rec=node,id=17,attr=13,data=solve,parent=16\n";
  for (std::size_t x = 0; x < frame_records / 2; ++x)
    text += "__rec=ctx,ref=17,attr=15,data=" + std::to_string(x) + "\n__rec=ctx,ref=16\n";
  return {frame_runs, memory_input("run.cali", text)};
}

PackedFrame frame_on_threads(const std::string& query) {
  FrameOutput output;
  run_query(for_frame(parse_query(query)), frame_inputs(), output, {{.threads = 4}});
  return std::move(output.frame);
}

TEST(Frame, HasRowsInOrderOnManyThreads) {
  const PackedFrame frame = frame_on_threads("");
  ASSERT_EQ(frame.rows, frame_runs * frame_records);
  const std::vector<PlainArray> arrays = plain_arrays(frame, 4);
  for (std::size_t row = 0; row < frame.rows; ++row) {
    const bool is_inner = row % 2 == 0;
    ASSERT_EQ(frame.columns[0].categories[arrays[0].values.as<std::uint8_t>()[row]],
              is_inner ? "main/solve" : "main");
    ASSERT_EQ(arrays[1].is_missing.as<bool>()[row], !is_inner);
    ASSERT_EQ(arrays[1].values.as<Cell>()[row], is_inner ? row % frame_records / 2 : 0);
  }
}

TEST(Frame, LetsAnArrowChildOutliveItsBatchAndStream) {
  ArrowArrayStream stream =
      export_stream(std::make_shared<Frame>(frame_on_threads("select path, x limit 5").unpack(1)));
  ArrowSchema schema{};
  ArrowArray batch{};
  ArrowArray end{};
  ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  ASSERT_EQ(stream.get_next(&stream, &end), 0);
  EXPECT_EQ(end.release, nullptr);
  EXPECT_STREQ(schema.children[0]->dictionary->format, "u");
  ArrowArray x = std::exchange(*batch.children[1], {});
  stream.release(&stream);
  schema.release(&schema);
  batch.release(&batch);
  EXPECT_EQ(x.null_count, 2);
  EXPECT_EQ(static_cast<const std::int64_t*>(x.buffers[1])[4], 2);
  x.release(&x);
}

TEST(Frame, HasEachDeepPathOnceAndInOrder) {
  constexpr int depth = 50;
  std::string text =
      "__rec=node,id=12,attr=10,data=256,parent=3\n__rec=node,id=13,attr=8,data=region,parent=12\n"
      "__rec=node,id=14,attr=8,data=phase,parent=3\n__rec=node,id=15,attr=13,data=a/a\n"
      "__rec=ctx,ref=15\n__rec=node,id=16,attr=14,data=setup\n";
  for (int id = 17; id < 17 + depth; ++id) {
    text += "__rec=node,id=" + std::to_string(id) +
            ",attr=13,data=a,parent=" + std::to_string(id - 1) +
            "\n__rec=ctx,ref=" + std::to_string(id) + "\n";
  }
  FrameOutput output;
  run_query(for_frame(parse_query("select path,phase,region")), {memory_input("deep.cali", text)},
            output, {});
  const Frame frame = output.frame.unpack(1);
  const auto text_at = [&](std::size_t column, std::size_t row) {
    return frame.columns[column].categories[frame.columns[column].values.as<std::int32_t>()[row]];
  };
  ASSERT_EQ(frame.columns[0].categories.size(), depth);
  EXPECT_EQ(text_at(0, 0), "a/a");
  std::string path = "a";
  for (std::size_t row = 1; row <= depth; ++row, path += "/a") {
    EXPECT_EQ(frame.columns[0].categories[row - 1], path);
    EXPECT_EQ(text_at(0, row), path);
    EXPECT_EQ(text_at(1, row), "setup");
    EXPECT_EQ(text_at(2, row), path);
  }
}

TEST(Profiles, SumEachRunByRegion) {
  const Profiles profiles = read_profiles(frame_inputs(), {.threads = 4}, {});
  ASSERT_EQ(profiles.run.size(), 2 * frame_runs);
  for (std::size_t row = 0; row < profiles.run.size(); row += 2) {
    ASSERT_EQ(profiles.regions[profiles.region[row]].name, "solve");
    ASSERT_EQ(profiles.columns[0].cells[row], Value::of(45.0).cell);
  }
}

}  // namespace
}  // namespace caliq::test

// Random call trees, written as tracers write them, read back as the profile that they were.

#include <gtest/gtest.h>

#include <algorithm>
#include <caliq/error.hpp>
#include <cmath>
#include <map>
#include <random>

#include "format/trace_event/trace_event_reader.hpp"
#include "test/support/answer.hpp"
#include "test/support/dataset.hpp"

namespace caliq::test {
namespace {

enum class Style : std::uint8_t { pairs, children_first, parents_first, shuffled };

/// Exclusive nanoseconds and visits, by path.
using Profile = std::map<std::string, std::pair<std::int64_t, int>>;

class RandomTrace {
 public:
  RandomTrace(unsigned seed, Style style) : random_(seed), style_(style) {
    for (int call = 0; call < 60; ++call) {
      tid_ = random_() % 3;
      visit("", 0);
    }
    if (style == Style::shuffled) std::shuffle(lines_.begin(), lines_.end(), random_);
    for (const std::string& line : lines_) text += line;
  }

  std::string text = "[\n";
  Profile profile;

 private:
  static std::string microseconds(std::int64_t nanoseconds) {
    return std::to_string(nanoseconds / 1000) + '.' +
           std::to_string(1000 + nanoseconds % 1000).substr(1);
  }

  [[nodiscard]] std::string line(const std::string& name, char phase, std::int64_t time,
                                 const std::string& more = "") const {
    return R"({"name": ")" + name + R"(", "pid": 1, "tid": )" + std::to_string(tid_) +
           R"(, "ts": )" + microseconds(time) + R"(, "ph": ")" + phase + '"' + more + "},\n";
  }

  void visit(const std::string& above, int depth) {
    const std::string name(1, static_cast<char>('a' + random_() % 3));
    const std::string path = above + '/' + name;
    const std::int64_t start = now_;
    const std::size_t first_line = lines_.size();
    lines_.push_back(style_ == Style::pairs ? line(name, 'B', start) : "");
    // Only pairs can tell where a call belongs that took no time.
    const std::int64_t own = random_() % 2 * (random_() % 5000) + (style_ == Style::pairs ? 0 : 1);
    const std::int64_t before = random_() % 2 * own;
    now_ += before;
    for (auto children = depth < 4 ? random_() % 3 : 0; children > 0; --children)
      visit(path, depth + 1);
    now_ += own - before;
    profile[path].first += own;
    ++profile[path].second;
    const std::string whole = line(name, 'X', start, R"(, "dur": )" + microseconds(now_ - start));
    if (style_ == Style::parents_first) {
      lines_[first_line] = whole;
    } else {
      lines_.push_back(style_ == Style::pairs ? line(name, 'E', now_) : whole);
    }
  }

  std::mt19937 random_;
  Style style_;
  std::vector<std::string> lines_;
  std::int64_t now_ = 1'700'000'000'000'000'001;
  std::size_t tid_ = 0;
};

Profile read_profile(const std::string& text, const TraceEventSizes& sizes = {}) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = request.runs = true;
  Profile profile;
  const auto add = [&](const PlainRecord& record, const PlainRecord& /*inherited*/) {
    std::string path;
    for (const Entry& level : record.refs.front()) path += '/' + level.text;
    profile[path].first += std::llround(std::bit_cast<double>(record.values.at(0).bits) * 1e9);
    profile[path].second += static_cast<int>(record.values.at(1).bits);
  };
  auto reader = open_trace_event_reader("in", open_bytes(memory_input("in", text)), request, sizes);
  for_each_record(std::move(reader), catalog, request, add, [](const PlainRecord& /*globals*/) {});
  return profile;
}

TEST(TraceEvents, GiveTheProfileInAnyOrderAndInLittleMemory) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const RandomTrace trace(seed, static_cast<Style>(seed % 4));
    EXPECT_EQ(read_profile(trace.text), trace.profile) << seed;
    EXPECT_EQ(read_profile(trace.text, {7, 16, 5}), trace.profile) << seed;
  }
}

TEST(TraceEvents, NestAlikeWhenTheFirstCompleteEventComesLate) {
  std::string text = "[";
  for (int pair = 0; pair < 20; ++pair)
    text += R"({"name":"pair","ph":"B","ts":0,"tid":2},{"ph":"E","ts":0,"tid":2},)";
  text += R"({"name":"in","ph":"X","ts":0,"dur":1},{"name":"out","ph":"X","ts":0,"dur":5}])";
  const Profile expected{{"/pair", {0, 20}}, {"/out", {4000, 1}}, {"/out/in", {1000, 1}}};
  EXPECT_EQ(read_profile(text, {.events_in_memory = 16}), expected);
}

TEST(TraceEvents, RefuseAStrayWordWhereverABufferEnds) {
  const std::string text = R"([{"ph":"X","ts":0,"dur":1}, t{"ph":"X","ts":1,"dur":1}])";
  for (std::size_t bytes = 1; bytes < text.size(); ++bytes)
    EXPECT_THROW(read_profile(text, {.buffer_bytes = bytes}), Error) << bytes;
}

TEST(TraceEvents, GiveTheSameProfileOnceConvertedAndExported) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const RandomTrace trace(seed, Style::children_first);
    const std::string converted = answer("format compact", {trace.text});
    EXPECT_EQ(read_profile(answer("format trace", {converted}, 2)), trace.profile) << seed;
  }
}

}  // namespace
}  // namespace caliq::test

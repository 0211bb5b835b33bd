#include "format/trace_event/known_lines.hpp"

#include <algorithm>
#include <cstring>

#include "format/support/hash.hpp"

namespace caliq::trace_event {
namespace {

constexpr std::size_t most_lines = 1 << 16;
constexpr std::size_t longest_line = 2048;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// The length of the plain decimal at the start of `text`; 0 unless JSON allows it.
std::size_t decimal_length(std::string_view text) {
  const auto digits_end = [&](std::size_t at) {
    while (at < text.size() && is_digit(text[at])) ++at;
    return at;
  };
  const std::size_t whole = digits_end(0);
  if (whole == 0 || (whole > 1 && text[0] == '0')) return 0;
  if (whole == text.size() || text[whole] != '.') return whole;
  const std::size_t end = digits_end(whole + 1);
  return end > whole + 1 ? end : 0;
}

/// The number after the first mention of `key` and its colon; empty if there is none.
template <std::size_t Size>
std::string_view number_after(std::string_view line, const char (&key)[Size]) {
  constexpr std::size_t length = Size - 1;
  // By the key's first letter, which is rarer than a quote.
  std::size_t at = 0;
  do {
    at = line.find(key[1], at + 1);
    if (at == std::string_view::npos || line.size() - at < length) return {};
  } while (std::memcmp(&line[at - 1], static_cast<const char*>(key), length) != 0);
  line.remove_prefix(at - 1 + length);
  if (line.starts_with(' ')) line.remove_prefix(1);
  return line.substr(0, decimal_length(line));
}

/// A line, taken apart at its times.
struct Cut {
  explicit Cut(std::string_view line)
      : time(number_after(line, "\"ts\":")), duration(number_after(line, "\"dur\":")) {
    if (time.empty()) return;
    starts_with_duration = !duration.empty() && duration.data() < time.data();
    const std::string_view first = starts_with_duration ? duration : time;
    const std::string_view second = starts_with_duration ? time : duration;
    pieces[0] = {line.begin(), first.begin()};
    pieces[1] = {first.end(), second.empty() ? line.end() : second.begin()};
    if (!second.empty()) pieces[2] = {second.end(), line.end()};
  }

  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t hash = hash_seed;
    for (const std::string_view piece : pieces) hash = mix(hash, hash_bytes(piece));
    return hash;
  }

  std::string_view time;
  std::string_view duration;
  std::array<std::string_view, 3> pieces = {};
  bool starts_with_duration = false;
};

bool mentions_twice(std::string_view line, std::string_view key) {
  return line.find(key) != line.rfind(key);
}

}  // namespace

void KnownLines::learn(std::string_view line, Step step, const Fields& fields) {
  if (line.size() > longest_line || lines_.size() == most_lines) return;
  // Without escapes and repeated keys, what looks like a member is that member.
  if (line.find('\\') != std::string_view::npos || mentions_twice(line, "\"ts\"") ||
      mentions_twice(line, "\"dur\"")) {
    return;
  }
  const Cut cut(line);
  if (cut.time != fields.ts || cut.duration != fields.dur) return;
  if (cut.duration.empty() == (step.phase == 'X')) return;
  if (!by_hash_.try_emplace(cut.hash(), static_cast<std::uint32_t>(lines_.size())).second) return;
  const auto& [first, second, third] = cut.pieces;
  lines_.push_back({{std::string(first), std::string(second), std::string(third)},
                    cut.starts_with_duration,
                    step});
}

std::size_t KnownLines::match(const Line& line, std::string_view text,
                              std::array<std::int64_t, 2>& times) {
  if (!text.starts_with(line.pieces[0])) return 0;
  std::size_t at = line.pieces[0].size();
  times = {};
  for (std::size_t i = 0; i < 2 && !line.pieces[i + 1].empty(); ++i) {
    const std::size_t length = decimal_length(text.substr(at));
    if (length == 0 || !text.substr(at + length).starts_with(line.pieces[i + 1])) return 0;
    const auto time = parse_microseconds(text.substr(at, length));
    if (!time) return 0;
    times[line.starts_with_duration ? 1 - i : i] = *time;
    at += length + line.pieces[i + 1].size();
  }
  return at;
}

void KnownLines::replay(std::string_view& text, std::uint64_t& lines, Trace& trace) {
  std::array<std::int64_t, 2> times{};
  while (!lines_.empty()) {
    std::array<std::uint32_t, 2>& successors = lines_[last_].successors;
    std::size_t length = match(lines_[successors[0]], text, times);
    if (length == 0) {
      std::swap(successors[0], successors[1]);
      length = match(lines_[successors[0]], text, times);
    }
    if (length == 0) {
      const std::string_view start = text.substr(0, longest_line);
      const auto found = by_hash_.find(Cut(start.substr(0, start.find('\n') + 1)).hash());
      if (found == by_hash_.end()) return;
      successors[0] = found->second;
      length = match(lines_[successors[0]], text, times);
      if (length == 0) return;
    }
    last_ = successors[0];
    trace.add(lines_[last_].step, times[0], times[1]);
    text.remove_prefix(length);
    ++lines;
  }
}

}  // namespace caliq::trace_event

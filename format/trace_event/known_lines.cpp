#include "format/trace_event/known_lines.hpp"

#include <algorithm>

#include "format/support/hash.hpp"
#include "format/trace_event/microseconds.hpp"

namespace caliq::trace_event {
namespace {

constexpr std::size_t most_lines = 1 << 16;
constexpr std::size_t longest_line = 2048;

/// The digits and points at the start of `text`, or after one blank.
std::string_view number_at(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  return {text.begin(), std::ranges::find_if_not(
                            text, [](char c) { return (c >= '0' && c <= '9') || c == '.'; })};
}

bool starts_with_piece(std::string_view text, std::string_view piece) {
  return text.size() >= piece.size() && same_bytes(text.data(), piece.data(), piece.size());
}

/// A line, taken apart at its times.
struct Cut {
  explicit Cut(std::string_view line) {
    for (std::size_t block = 0; block < line.size(); block += mask_width) {
      std::uint32_t colons =
          byte_mask<':'>(&line[block]) & low_bits(std::min(mask_width, line.size() - block));
      for (; colons != 0; colons &= colons - 1) {
        const std::size_t colon = block + std::countr_zero(colons);
        const std::string_view before(line.data(), colon);
        if (before.ends_with("\"ts\"")) time = number_at(line.substr(colon + 1));
        if (before.ends_with("\"dur\"")) duration = number_at(line.substr(colon + 1));
      }
    }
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
  if (line.contains('\\') || mentions_twice(line, "\"ts\"") || mentions_twice(line, "\"dur\"")) {
    return;
  }
  const Cut cut(line);
  if (cut.time != fields.ts || cut.duration != fields.dur) return;
  if (cut.duration.empty() == (step.phase == 'X')) return;
  if (!by_hash_.try_emplace(cut.hash(), static_cast<std::uint32_t>(lines_.size())).second) return;
  Line& known = lines_.emplace_back(Line{cut.pieces, cut.starts_with_duration, step});
  char* next = pieces_.filled(line.size() + padding, '\0');
  for (std::string_view& piece : known.pieces) {
    piece = {next, piece.copy(next, piece.size())};
    next += piece.size();
  }
}

std::size_t KnownLines::match(const Line& line, std::string_view text,
                              std::array<std::int64_t, 2>& times) {
  if (!starts_with_piece(text, line.pieces[0])) return 0;
  std::size_t at = line.pieces[0].size();
  times = {};
  for (std::size_t i = 0; i < 2 && !line.pieces[i + 1].empty(); ++i) {
    const auto [length, time] = leading_decimal(text.substr(at));
    if (length == 0 || !starts_with_piece(text.substr(at + length), line.pieces[i + 1])) return 0;
    times[line.starts_with_duration ? 1 - i : i] = time;
    at += length + line.pieces[i + 1].size();
  }
  return at;
}

/// Like `match`, and makes that line the last. Most traces repeat an order too, so it is guessed
/// for as long as that works.
std::size_t KnownLines::match_any(std::string_view text, std::array<std::int64_t, 2>& times) {
  constexpr std::uint32_t most_surprises = 4;
  std::array<std::uint32_t, 2>& successors = lines_[last_].successors;
  for (std::size_t guess = 0; guess < successors.size() && surprises_ < most_surprises; ++guess) {
    if (const std::size_t length = match(lines_[successors[guess]], text, times)) {
      std::swap(successors[0], successors[guess]);
      last_ = successors[0];
      surprises_ = 0;
      return length;
    }
  }
  const std::string_view start = text.substr(0, longest_line);
  const auto found = by_hash_.find(Cut(start.substr(0, start.find('\n') + 1)).hash());
  if (found == by_hash_.end()) return 0;
  last_ = found->second;
  surprises_ = last_ == successors[0] || last_ == successors[1] ? 0 : surprises_ + 1;
  if (last_ != successors[0]) successors = {last_, successors[0]};
  return match(lines_[last_], text, times);
}

void KnownLines::replay(std::string_view& text, std::uint64_t& lines, Trace& trace) {
  std::array<std::int64_t, 2> times{};
  while (!lines_.empty()) {
    const std::size_t length = match_any(text, times);
    if (length == 0) return;
    trace.add(lines_[last_].step, times[0], times[1]);
    text.remove_prefix(length);
    ++lines;
  }
}

}  // namespace caliq::trace_event

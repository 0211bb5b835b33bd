#include "calql/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace caliq::calql {
namespace {

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

/// Edits from one text to the other; swapping two neighbours is one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string point_at(const Span& span, std::string_view message) {
  if (!span.source) return std::string(message);
  constexpr std::size_t context = 70;
  const std::string_view source = *span.source;
  const std::size_t line_begin = source.substr(0, span.begin).rfind('\n') + 1;
  const std::size_t line_end = std::min(source.find_first_of("\r\n", span.begin), source.size());
  const std::size_t begin = std::max(line_begin, span.begin - std::min(span.begin, context));
  const std::size_t end = std::min(line_end, span.begin + context);

  std::string lead = begin > line_begin ? "..." : "";
  if (source.find('\n') < source.find_last_not_of(" \t\r\n")) {
    lead = fmt::format("line {}: {}", std::count(source.data(), source.data() + begin, '\n') + 1,
                       lead);
  }
  std::string line(source.substr(begin, end - begin));
  std::ranges::replace(line, '\t', ' ');
  const std::size_t indent =
      lead.size() + count_characters(source.substr(begin, span.begin - begin));
  const std::size_t width =
      count_characters(source.substr(span.begin, std::min(span.end, end) - span.begin));
  return fmt::format("{}\n  {}{}{}\n  {}{}", message, lead, line, end < line_end ? "..." : "",
                     std::string(indent, ' '), std::string(std::max<std::size_t>(width, 1), '^'));
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t longest_name = 200;
  constexpr std::size_t most_shown = 3;
  const std::string wanted = lower_case(typed);
  const std::size_t reach = std::max<std::size_t>(1, (wanted.size() + 1) / 3);
  // A misspelling ranks before a longer name that holds what was typed.
  std::vector<std::pair<std::size_t, std::string_view>> near;
  for (const std::string_view candidate : candidates) {
    if (std::max(candidate.size(), wanted.size()) > longest_name) continue;
    const std::string offered = lower_case(candidate);
    const std::size_t distance = edit_distance(wanted, offered);
    const bool holds_it = wanted.size() >= 3 && offered.contains(wanted);
    if (distance <= reach || holds_it) near.emplace_back(distance, candidate);
  }
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  near.resize(std::min(near.size(), most_shown));

  std::string text;
  for (std::size_t i = 0; i < near.size(); ++i) {
    text += i == 0 ? "; did you mean " : i + 1 == near.size() ? " or " : ", ";
    text += near[i].second;
  }
  return text.empty() ? text : text + '?';
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

}  // namespace caliq::calql

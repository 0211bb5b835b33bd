#include "format/tau/profile.hpp"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <caliq/error.hpp>
#include <charconv>

#include "format/limits.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"

namespace caliq::tau {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view header_word = "templated_functions";

bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/// Removes the next word from `text`.
double take_number(std::string_view& text, std::string_view what) {
  const char* const end = text.data() + text.size();
  const char* const begin = std::find_if_not(text.data(), end, is_blank);
  std::int64_t whole = 0;
  const auto [rest, error] = std::from_chars(begin, end, whole);
  text = {std::find_if(rest, end, is_blank), end};
  // Most are whole, and this is much quicker.
  if (error == std::errc() && rest == text.data()) return static_cast<double>(whole);
  const std::string_view word(begin, text.data());
  const auto number = parse_cell(Type::real, word);
  if (!number) throw Error(fill_in("expected {}, but found \"{}\"", what, word.substr(0, 40)));
  return std::bit_cast<double>(*number);
}

double take_count(std::string_view& text, std::string_view what) {
  const double count = take_number(text, what);
  if (!(count >= 0 && count < 1e19)) throw Error(fill_in("{} is {}", what, count));
  return count;
}

/// Names are not escaped, so the closing quote is the last one.
std::string_view take_name(std::string_view& text) {
  const std::size_t end = text.rfind('"');
  if (!text.starts_with('"') || end == 0) throw Error("expected a name in quotes");
  const std::string_view name = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  return name;
}

std::span<const std::string_view> split_path(std::string_view path, Arena& arena) {
  boost::container::small_vector<std::string_view, 16> frames;
  constexpr std::string_view arrow = " => ";
  // Blanks are common in names, so the search is for the arrow's second character.
  for (std::size_t at = path.find('=', 1); at != none; at = path.find('=', at + 1)) {
    if (!path.substr(at - 1).starts_with(arrow)) continue;
    frames.push_back(trimmed(path.substr(0, at - 1)));
    path.remove_prefix(at - 1 + arrow.size());
    at = 0;
  }
  frames.push_back(trimmed(path));
  return arena.copy<std::string_view>({frames.data(), frames.size()});
}

Timer parse_timer(std::string_view line, Arena& arena) {
  Timer timer;
  constexpr std::string_view key = "GROUP=\"";
  if (const std::size_t at = line.rfind(key); at != none) {
    std::string_view rest = line.substr(at + key.size() - 1);
    timer.groups = take_name(rest);
    line = line.substr(0, at);
  }
  timer.frames = split_path(take_name(line), arena);
  timer.calls = take_count(line, "the number of calls");
  take_number(line, "the number of child calls");
  timer.exclusive = take_number(line, "the exclusive value");
  take_number(line, "the inclusive value");
  return timer;
}

UserEvent parse_event(std::string_view line) {
  UserEvent event{std::string(trimmed(take_name(line))), take_count(line, "the number of events"),
                  take_number(line, "the maximum"), take_number(line, "the minimum"),
                  take_number(line, "the mean")};
  // Without it, the mean may have lost digits.
  take_number(line, "the sum of squares");
  return event;
}

/// An "&" that starts no entity stands for itself, since TAU's XML is not always valid.
std::string unescape(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 8> entities{{{"&amp;", '&'},
                                                                       {"&lt;", '<'},
                                                                       {"&gt;", '>'},
                                                                       {"&quot;", '"'},
                                                                       {"&apos;", '\''},
                                                                       {"&#xa;", '\n'},
                                                                       {"&#xd;", '\r'},
                                                                       {"&#x9;", '\t'}}};
  std::string result;
  while (!text.empty()) {
    std::pair next(text.substr(0, 1), text.front());
    for (const auto& entity : entities) {
      if (next.second == '&' && text.starts_with(entity.first)) next = entity;
    }
    result += next.second;
    text.remove_prefix(next.first.size());
  }
  return result;
}

std::vector<Metadatum> parse_metadata(std::string_view line) {
  const auto take_element = [&](std::string_view open, std::string_view close) {
    const std::size_t begin = line.find(open);
    const std::size_t end = line.find(close, begin);
    const std::string_view content =
        end != none ? line.substr(begin + open.size(), end - begin - open.size()) : "";
    line.remove_prefix(std::min(end, line.size()));
    return unescape(content);
  };
  std::vector<Metadatum> metadata;
  while (!line.empty()) {
    Metadatum item{take_element("<name>", "</name>"), take_element("<value>", "</value>")};
    // A version such as 2.30 is no number.
    item.may_be_number = item.name.find("Version") == none;
    if (!line.empty()) metadata.push_back(std::move(item));
    if (metadata.size() > limits::metadata_items)
      throw Error(fill_in("the file has more than {} items of metadata", limits::metadata_items));
  }
  return metadata;
}

class Parser {
 public:
  Parser(std::string_view text, Arena& arena)
      : rest_(without_byte_order_mark(text)), arena_(arena) {}

  /// False if the text ends too early.
  bool parse(Profile& profile) {
    std::string_view header = next_line();
    double timers = take_count(header, "the number of timers");
    header = trimmed(header).substr(header_word.size());
    profile.metric = header.starts_with("_MULTI_") ? header.substr(7)
                     : header.empty()              ? "TIME"
                                                   : "hw_counters";
    if (next_line().empty()) return false;
    if (!line_.starts_with('#')) throw Error("expected \"# Name Calls\"");
    profile.metadata = parse_metadata(line_);
    const auto parse_row = [&](std::string_view line) { return parse_timer(line, arena_); };
    if (!read_rows(timers, profile.timers, parse_row)) return false;
    if (next_line().empty()) return false;
    if (!line_.ends_with(" aggregates")) {
      if (rest_.empty() && is_unterminated_ && !line_.starts_with('"')) return false;
      throw Error("expected \"0 aggregates\" after as many timers as the first line says");
    }
    std::string_view section = next_line();
    if (section.empty()) return true;
    const double events = take_count(section, "the number of user events");
    next_line();
    return read_rows(events, profile.events, parse_event);
  }

  [[nodiscard]] std::size_t line_number() const { return line_number_; }

 private:
  /// The next line that is not blank; empty at the end.
  std::string_view next_line() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++line_number_) {
      const std::size_t end = rest_.find('\n');
      is_unterminated_ = end == none;
      line_ = trimmed(rest_.substr(0, end));
      rest_.remove_prefix(is_unterminated_ ? rest_.size() : end + 1);
    }
    return line_;
  }

  template <class Row>
  bool read_rows(double count, std::vector<Row>& rows, const auto& parse_row) {
    constexpr double short_row_bytes = 32;  // the count may be anything
    rows.reserve(static_cast<std::size_t>(
        std::min(count, static_cast<double>(rest_.size()) / short_row_bytes)));
    while (static_cast<double>(rows.size()) < count) {
      if (next_line().empty()) return false;
      try {
        rows.push_back(parse_row(line_));
      } catch (const Error&) {
        if (is_unterminated_) return false;
        throw;
      }
    }
    return true;
  }

  std::string_view rest_;
  Arena& arena_;
  std::string_view line_;
  std::size_t line_number_ = 0;
  bool is_unterminated_ = false;
};

}  // namespace

std::string plain_groups(std::string_view groups) {
  std::string plain;
  while (!groups.empty()) {
    const std::size_t end = std::min(groups.find('|'), groups.size());
    const std::string_view group = trimmed(groups.substr(0, end));
    if (group != "TAU_CALLPATH") plain.append(plain.empty() ? "" : "|").append(group);
    groups.remove_prefix(std::min(end + 1, groups.size()));
  }
  return plain;
}

bool looks_like_profile(std::string_view start) {
  start = trimmed(without_byte_order_mark(start));
  const std::size_t digits = start.find_first_not_of("0123456789");
  return digits != 0 && digits != none && start[digits] == ' ' &&
         start.substr(digits + 1).starts_with(header_word);
}

Profile parse_profile(const std::string& name, std::string_view text, bool was_cut, Arena& arena) {
  Profile profile;
  if (trimmed(text).empty()) {
    profile.warning = name + ": the file is empty";
    return profile;
  }
  if (!looks_like_profile(text))
    throw Error(name + ":1",
                "this is not a TAU profile, which starts with \"N templated_functions\"");
  if (text.find('\n') == none && text.find("\r#") != none)
    throw Error(name + ":1", "its lines end with CR alone; convert it with tr '\\r' '\\n'");
  Parser parser(text, arena);
  const auto location = [&] { return fill_in("{}:{}", name, parser.line_number()); };
  try {
    if (!parser.parse(profile) || was_cut)
      profile.warning = location() + ": the file is cut short; the rest is used";
  } catch (const Error& error) {
    throw error.at(location());
  }
  return profile;
}

}  // namespace caliq::tau

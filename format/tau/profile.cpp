#include "format/tau/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <caliq/error.hpp>

#include "format/limits.hpp"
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
  text = trimmed(text);
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  text.remove_prefix(word.size());
  const Value number = parse_number(word);
  if (!number) throw Error(fmt::format("expected {}, but found \"{}\"", what, word.substr(0, 40)));
  return number.real();
}

double take_count(std::string_view& text, std::string_view what) {
  const double count = take_number(text, what);
  if (!(count >= 0 && count < 1e19)) throw Error(fmt::format("{} is {}", what, count));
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

decltype(Timer::frames) split(std::string_view text, std::string_view separator) {
  decltype(Timer::frames) parts;
  for (std::size_t end = 0; end != none;
       text.remove_prefix(end != none ? end + separator.size() : 0)) {
    end = text.find(separator);
    parts.push_back(trimmed(text.substr(0, end)));
  }
  return parts;
}

Timer parse_timer(std::string_view line) {
  Timer timer;
  if (const std::size_t at = line.rfind("GROUP=\""); at != none) {
    std::string_view rest = line.substr(at + 6);
    for (const std::string_view group : split(take_name(rest), "|")) {
      if (group != "TAU_CALLPATH")
        timer.groups.append(timer.groups.empty() ? "" : "|").append(group);
    }
    line = line.substr(0, at);
  }
  timer.frames = split(take_name(line), " => ");
  timer.calls = take_count(line, "the number of calls");
  take_number(line, "the number of child calls");
  timer.exclusive = take_number(line, "the exclusive value");
  take_number(line, "the inclusive value");
  return timer;
}

UserEvent parse_event(std::string_view line) {
  return {std::string(trimmed(take_name(line))), take_count(line, "the number of events"),
          take_number(line, "the maximum"), take_number(line, "the minimum"),
          take_number(line, "the mean")};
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
      throw Error(
          fmt::format("the file has more than {} items of metadata", limits::metadata_items));
  }
  return metadata;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(without_byte_order_mark(text)) {}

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
    if (!read_rows(timers, profile.timers, parse_timer)) return false;
    if (next_line().empty()) return true;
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
  bool read_rows(double count, std::vector<Row>& rows, Row (*parse_row)(std::string_view)) {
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
  std::string_view line_;
  std::size_t line_number_ = 0;
  bool is_unterminated_ = false;
};

}  // namespace

bool looks_like_profile(std::string_view start) {
  start = trimmed(without_byte_order_mark(start));
  const std::size_t digits = start.find_first_not_of("0123456789");
  return digits != 0 && digits != none && start[digits] == ' ' &&
         start.substr(digits + 1).starts_with(header_word);
}

Profile parse_profile(const std::string& name, std::string_view text) {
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
  Parser parser(text);
  const auto location = [&] { return fmt::format("{}:{}", name, parser.line_number()); };
  try {
    if (!parser.parse(profile))
      profile.warning = location() + ": the file is cut short; the rest is used";
  } catch (const Error& error) {
    throw error.at(location());
  }
  return profile;
}

}  // namespace caliq::tau

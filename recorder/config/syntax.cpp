#include "recorder/config/syntax.hpp"

#include <fcntl.h>

#include <algorithm>
#include <boost/spirit/home/x3/auxiliary/eoi.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "calql/diagnostics.hpp"
#include "calql/parser.hpp"
#include "format/io/file.hpp"
#include "format/support/text.hpp"
#include "recorder/core/guest.hpp"

namespace caliq::recorder {
namespace {

namespace x3 = boost::spirit::x3;

// Only recognisers: the caller takes the text that one has covered. They are built on use, since a
// program may annotate before static objects are.
struct Group : x3::parser<Group> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  static bool match(const char*& at, const char* end);
  static bool parse(const char*& at, const char* end, const auto&... /*context*/) {
    return match(at, end);
  }
};

constexpr Group group;

auto any_but(char c) {
  return ~x3::char_(c);
}
auto escaped() {
  return '\\' >> x3::char_;
}
auto quoted() {
  return '"' >> *(escaped() | any_but('"')) >> '"';
}
auto plain() {
  return x3::char_ - '"' - '(' - ')';
}
auto name() {
  return *(quoted() | escaped() | (plain() - ',' - '\n' - '='));
}
/// As in `x{1,3}`, whose comma divides nothing.
auto repetition() {
  return '{' >> +x3::char_('0', '9') >> ',' >> *x3::char_('0', '9') >> '}';
}
auto value() {
  return *(quoted() | escaped() | group | repetition() | (plain() - ',' - '\n'));
}

bool Group::match(const char*& at, const char* end) {
  return x3::parse(at, end, '(' >> *(quoted() | escaped() | group | plain()) >> ')');
}

class Scanner {
 public:
  explicit Scanner(const std::string& text)
      : text_(text), at_(text.data()), end_(at_ + text.size()) {
    // Each level of parentheses takes stack.
    if (std::count(at_, end_, '(') > 500)
      throw Error("a configuration can have at most 500 parentheses");
  }

  template <class Parser>
  std::string_view take(const Parser& parser) {
    const char* start = at_;
    if (!x3::parse(at_, end_, parser)) at_ = start;
    return trimmed({start, at_});
  }

  /// False at the end.
  bool skip_separator() {
    take(*(x3::lit(' ') | '\t' | '\r'));
    if (at_ == end_) return false;
    if (*at_ != ',' && *at_ != '\n')
      fail(*at_ == '('   ? "this parenthesis is not closed"
           : *at_ == '"' ? "this quote is not closed"
                         : "expected a comma");
    ++at_;
    return true;
  }

  [[noreturn]] void fail(std::string_view message) const {
    const auto offset = static_cast<std::size_t>(at_ - text_.data());
    throw Error(
        calql::point_at({std::make_shared<std::string>(text_), offset, offset + 1}, message));
  }

 private:
  const std::string& text_;
  const char* at_;
  const char* end_;
};

/// Quotes inside a value, as in a query or a pattern, are for whoever reads that.
std::string unquote_whole(std::string_view text) {
  const char* at = text.data();
  const bool is_whole = x3::parse(at, text.data() + text.size(), quoted() >> x3::eoi);
  return is_whole ? calql::unquote(text) : std::string(text);
}

}  // namespace

std::vector<Item> parse_items(const std::string& text) {
  std::vector<Item> items;
  Scanner scanner(text);
  do {
    Item item{calql::unquote(scanner.take(name()))};
    if (!scanner.take(x3::lit('=')).empty()) {
      item.value = unquote_whole(scanner.take(value()));
    } else if (const std::string_view inside = scanner.take(group); !inside.empty()) {
      item.arguments = inside.substr(1, inside.size() - 2);
    }
    if (item.name.empty() && (item.value || item.arguments))
      scanner.fail("a name is missing before this");
    if (!item.name.empty()) items.push_back(std::move(item));
  } while (scanner.skip_separator());
  return items;
}

std::vector<std::string> parse_words(const std::string& text) {
  std::vector<std::string> words;
  Scanner scanner(text);
  do {
    if (const std::string_view word = scanner.take(value()); !word.empty())
      words.push_back(unquote_whole(word));
  } while (scanner.skip_separator());
  return words;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find_first_of(separators, at), text.size());
    if (const std::string_view piece = trimmed(text.substr(at, end - at)); !piece.empty())
      pieces.emplace_back(piece);
  }
  return pieces;
}

std::string read_text_file(const std::string& path) {
  const Uninterrupted uninterrupted;
  constexpr std::size_t longest = std::size_t{4} << 20;
  const std::string text = File::open(path, O_RDONLY).read_at_most(longest + 1);
  if (text.size() > longest) throw Error(path, "a configuration file can have at most 4 MiB");
  return std::string(without_byte_order_mark(text));
}

}  // namespace caliq::recorder

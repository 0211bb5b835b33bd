#include "calql/parser.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/spirit/home/x3.hpp>

#include "calql/diagnostics.hpp"

namespace caliq::calql {
namespace {

namespace x3 = boost::spirit::x3;

using Source = std::shared_ptr<const std::string>;
struct SourceTag;

constexpr std::string_view spaces = " \t\n\v\f\r";
constexpr std::array<std::string_view, 7> clause_keywords{"SELECT", "WHERE",     "GROUP", "ORDER",
                                                          "FORMAT", "AGGREGATE", "LET"};

struct SyntaxError {
  const char* where;
  std::string expected;
};

// Words have rules of their own, so they are primitives; the grammar is built from them.

/// Reads up to the first of `stops` or white space that is not quoted or escaped.
const char* read_word(const char* at, const char* last, std::string_view stops, Word& word) {
  const char* open_quote = nullptr;
  for (; at != last; ++at) {
    if (*at == '\\' && at + 1 != last) {
      word.text += *++at;
      word.is_quoted = true;
    } else if (*at == '"') {
      open_quote = open_quote == nullptr ? at : nullptr;
      word.is_quoted = true;
    } else {
      const char stop = *at == '!' && at + 1 != last && at[1] == '=' ? '=' : *at;
      const bool ends = stops.find(stop) != stops.npos || spaces.find(stop) != spaces.npos;
      if (ends && open_quote == nullptr) break;
      word.text += *at;
    }
  }
  if (open_quote != nullptr) throw SyntaxError{open_quote, "a closing quote for this one"};
  return at;
}

struct WordParser : x3::parser<WordParser> {
  using attribute_type = Word;

  constexpr explicit WordParser(std::string_view word_stops) : stops(word_stops) {}

  template <class Context, class Attribute>
  bool parse(const char*& first, const char* last, const Context& context, x3::unused_type,
             Attribute& attribute) const {
    x3::skip_over(first, last, context);
    Word word;
    const char* end = read_word(first, last, stops, word);
    if (end == first) return false;
    const Source& source = x3::get<SourceTag>(context);
    word.span = {source, static_cast<std::size_t>(first - source->data()),
                 static_cast<std::size_t>(end - source->data())};
    x3::traits::move_to(std::move(word), attribute);
    first = end;
    return true;
  }

  std::string_view stops;
};

constexpr WordParser word{",;=<>()"};
constexpr WordParser argument_word{",;()"};

/// A word that equals `text` in any case. No word is reserved.
struct Keyword : x3::parser<Keyword> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Keyword(std::string_view keyword) : text(keyword) {}

  template <class Context>
  bool parse(const char*& first, const char* last, const Context& context, x3::unused_type,
             x3::unused_type) const {
    x3::skip_over(first, last, context);
    Word found;
    const char* end = read_word(first, last, word.stops, found);
    if (lower_case(found.text) != text) return false;
    first = end;
    return true;
  }

  std::string_view text;
};

/// The last alternative where something must follow: it says what.
struct Expected : x3::parser<Expected> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Expected(std::string_view description) : what(description) {}

  template <class Context>
  bool parse(const char*& first, const char* last, const Context& context, x3::unused_type,
             x3::unused_type) const {
    x3::skip_over(first, last, context);
    throw SyntaxError{first, std::string(what)};
  }

  std::string_view what;
};

// Semantic actions, on a member of what the enclosing rule builds.

template <class Member>
constexpr auto into(Member member) {
  return [member](auto& context) { x3::_val(context).*member = std::move(x3::_attr(context)); };
}

template <class Member>
constexpr auto onto(Member member) {
  return [member](auto& context) {
    (x3::_val(context).*member).push_back(std::move(x3::_attr(context)));
  };
}

template <class Member, class Constant>
constexpr auto set(Member member, Constant constant) {
  return [member, constant](auto& context) { x3::_val(context).*member = constant; };
}

constexpr auto compares(Comparison comparison) {
  return set(&Condition::comparison, comparison);
}

const auto argument = x3::rule<class ArgumentRule, Term>() = argument_word[into(&Term::word)];

const auto term = x3::rule<class TermRule, Term>() = word[into(&Term::word)] >>
                                                     -(x3::lit('(')[set(&Term::is_call, true)] >>
                                                       (-argument[onto(&Term::arguments)] % ',') >>
                                                       (')' | Expected("',' or ')'")));

const auto comparison = x3::lit("!=")[compares(Comparison::not_equal)] |
                        x3::lit("<=")[compares(Comparison::less_or_equal)] |
                        x3::lit(">=")[compares(Comparison::greater_or_equal)] |
                        x3::lit('=')[compares(Comparison::equal)] |
                        x3::lit('<')[compares(Comparison::less)] |
                        x3::lit('>')[compares(Comparison::greater)];

const auto condition = x3::rule<class ConditionRule, Condition>() =
    -Keyword("not")[set(&Condition::is_negated, true)] >>
    (word[into(&Condition::name)] | Expected("an attribute to test")) >>
    -(comparison >> (word[into(&Condition::value)] | Expected("a value to compare with")));

const auto let = x3::rule<class LetRule, Let>() =
    (word[into(&Let::name)] | Expected("a name to define")) >> ('=' | Expected("'='")) >>
    (term[into(&Let::value)] | Expected("a function, such as scale(x,2)")) >>
    -(Keyword("if") >> condition[into(&Let::condition)]);

const auto select_item = x3::rule<class SelectItemRule, SelectItem>() =
    (term[into(&SelectItem::term)] | Expected("an attribute, an aggregate or *")) >>
    -(Keyword("as") >> (word[into(&SelectItem::alias)] | Expected("an alias"))) >>
    -(Keyword("unit") >> (argument_word[into(&SelectItem::unit)] | Expected("a unit")));

const auto sort_key = x3::rule<class SortKeyRule, SortKey>() =
    (term[into(&SortKey::term)] | Expected("something to sort by")) >>
    -(Keyword("asc") | Keyword("desc")[set(&SortKey::is_descending, true)]);

const auto by = Keyword("by") | Expected("BY");

const auto clause =
    (Keyword("let") >> let[onto(&Query::lets)] % ',') |
    (Keyword("select") >> select_item[onto(&Query::select)] % ',') |
    (Keyword("aggregate") >> (term[onto(&Query::aggregates)] | Expected("an aggregate")) % ',') |
    (Keyword("where") >> condition[onto(&Query::where)] % ',') |
    (Keyword("group") >> by >> (word[onto(&Query::group_by)] | Expected("an attribute")) % ',') |
    (Keyword("order") >> by >> sort_key[onto(&Query::order_by)] % ',') |
    (Keyword("format") >> (term[into(&Query::format)] | Expected("a formatter")));

const auto query = x3::rule<class QueryRule, Query>() =
    *clause >> (x3::eoi | Expected("a clause: SELECT, WHERE, GROUP BY, ORDER BY, FORMAT, LET or "
                                   "AGGREGATE"));

const auto skipper = x3::lit(' ') | x3::char_('\t', '\r');

std::string describe(const SyntaxError& error, const Source& source) {
  const auto begin = static_cast<std::size_t>(error.where - source->data());
  const std::size_t stop = std::min(source->find_first_of(" \t\r\n,;=<>()", begin), source->size());
  const std::size_t end = std::min(std::max(stop, begin + 1), source->size());
  const std::string found = source->substr(begin, end - begin);
  std::string message = "expected " + error.expected;
  if (found.empty()) {
    message += ", but the query ends";
  } else if (error.expected.starts_with("a clause")) {
    message += suggestion(found, {clause_keywords.begin(), clause_keywords.end()});
  }
  return point_at({source, begin, end}, message);
}

}  // namespace

Parsed parse(std::string text) {
  Parsed parsed;
  if (text.size() > longest_query) {
    parsed.error = fmt::format("the query is longer than the limit of {} MiB", longest_query >> 20);
    return parsed;
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  const Source source = std::make_shared<const std::string>(std::move(text));
  const char* first = source->data();
  try {
    x3::phrase_parse(first, first + source->size(), x3::with<SourceTag>(source)[query], skipper,
                     parsed.query);
  } catch (const SyntaxError& error) {
    parsed.error = describe(error, source);
  }
  return parsed;
}

std::string unquote(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) {
      result += text[++i];
    } else if (text[i] != '"') {
      result += text[i];
    }
  }
  return result;
}

}  // namespace caliq::calql

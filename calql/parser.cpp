#include "calql/parser.hpp"

#include <algorithm>
#include <array>
#include <boost/spirit/home/x3.hpp>

#include "calql/primitives.hpp"

namespace caliq::calql {
namespace {

constexpr std::array<std::string_view, 13> clause_keywords{
    "SELECT", "WHERE",  "GROUP", "ORDER", "FORMAT", "AGGREGATE", "LET",
    "FROM",   "HAVING", "LIMIT", "PIVOT", "UNDER",  "DEPTH"};

constexpr auto word =
    word_that([](ParseState& state, const char*& at, const char* last, Word& found) {
      return state.read(at, last, state.stops(), found);
    });
constexpr auto loose_word =
    word_that([](ParseState& state, const char*& at, const char* last, Word& found) {
      return state.read(at, last, argument_stops, found);
    });
constexpr auto pattern_word =
    word_that([](ParseState& state, const char*& at, const char* last, Word& found) {
      return state.read(at, last, word_stops, found, true);
    });
constexpr auto end_of_query =
    token([](ParseState&, const char*& at, const char* last) { return at == last; });

/// Tells `(a or b)` from `(a + b) > 1` by what follows the closing parenthesis. It moves nothing.
constexpr auto group_of_conditions = token([](ParseState& state, const char*& first,
                                              const char* last) {
  const char* at = first;
  if (at == last || *at != '(') return false;
  for (int depth = 0; at != last && (depth > 0 || at == first); at = skip_blanks(at, last)) {
    Word skipped;
    if (state.read(at, last, word_stops, skipped)) continue;
    depth += *at == '(' ? 1 : *at == ')' ? -1 : 0;
    ++at;
  }
  Word next;
  if (!state.read(at, last, word_stops, next))
    return at == last || !std::string_view("=<>!").contains(*at);
  const std::string text = lower_case(next.text);
  return !is_operator(next) && text != "in" && text != "not" && text != "like" && text != "matches";
});

constexpr auto start_operation = [](auto& context) {
  Term& term = x3::_val(context);
  Term operation{std::move(x3::_attr(context)), true, {}, true};
  operation.arguments.push_back(std::move(term));
  term = std::move(operation);
};

constexpr auto join(Condition::Kind kind) {
  return [kind](auto& context) {
    Condition& whole = x3::_val(context);
    whole.kind = kind;
    whole.parts.push_back(std::move(x3::_attr(context)));
  };
}

/// A list of one is that one, so that `NOT a<v` stays a test.
constexpr auto unwrap = [](auto& context) {
  Condition& whole = x3::_val(context);
  if (whole.parts.size() == 1) whole = Condition(std::move(whole.parts.front()));
};

constexpr auto compares(Comparison comparison) {
  return set(&Condition::comparison, comparison);
}

constexpr x3::rule<class ExpressionRule, Term> expression("expression");
constexpr x3::rule<class ConditionRule, Condition> condition("condition");
constexpr x3::rule<class ClausesRule, Query> clauses("clauses");

const auto factor = x3::rule<class FactorRule, Term>() =
    (opening(0) >> (expression[adopt] | expected("a name or a number")) >>
     closing(0, "')'")[set(&Term::is_grouped, true)]) |
    (word[into(&Term::word)] >>
     -(opening(1)[set(&Term::is_call, true)] >> (-expression[onto(&Term::arguments)] % sign(",")) >>
       closing(1, "',' or ')'")));

const auto product = x3::rule<class ProductRule, Term>() = factor[adopt] >>
                                                           *(operator_of("*/")[start_operation] >>
                                                             (factor[onto(&Term::arguments)] |
                                                              expected("an operand")));

const auto expression_def = x3::eps >> product[adopt] >>
                            *(operator_of("+-")[start_operation] >>
                              (product[onto(&Term::arguments)] | expected("an operand")));

const auto literal = x3::rule<class LiteralRule, Term>() = word[into(&Term::word)];
const auto pattern = x3::rule<class PatternRule, Term>() = pattern_word[into(&Term::word)];
const auto format_argument = x3::rule<class FormatArgumentRule, Term>() =
    loose_word[into(&Term::word)];

const auto comparison =
    sign("!=")[compares(Comparison::equal)][set(&Condition::excludes, true)] |
    sign("<=")[compares(Comparison::less_or_equal)] |
    sign(">=")[compares(Comparison::greater_or_equal)] | sign("=")[compares(Comparison::equal)] |
    sign("<")[compares(Comparison::less)] | sign(">")[compares(Comparison::greater)];

const auto membership =
    (keyword("in")[compares(Comparison::equal)] >> (opening(0) | expected("'('")) >>
     (literal[onto(&Condition::values)] | expected("a value")) % sign(",") >>
     closing(0, "',' or ')'")) |
    ((keyword("like")[compares(Comparison::like)] |
      keyword("matches")[compares(Comparison::matches)]) >>
     (pattern[onto(&Condition::values)] | expected("a pattern")));

const auto test = (expression[into(&Condition::subject)] | expected("an attribute to test")) >>
                  -((comparison >>
                     (expression[onto(&Condition::values)] | expected("a value to compare with"))) |
                    (keyword("not")[set(&Condition::excludes, true)] >>
                     (membership | expected("IN, LIKE or MATCHES"))) |
                    membership);

const auto negatable = x3::rule<class NegatableRule, Condition>() =
    -keyword("not")[set(&Condition::is_negated, true)] >>
    ((group_of_conditions >> opening(0) >> condition[join(Condition::Kind::all)] % sign(",") >>
      closing(0, "AND, OR or ')'")) |
     test);

const auto conjunction = x3::rule<class ConjunctionRule, Condition>() =
    (negatable[join(Condition::Kind::all)] % keyword("and")) >> x3::eps[unwrap];

const auto condition_def =
    (conjunction[join(Condition::Kind::any)] % keyword("or")) >> x3::eps[unwrap];

const auto let = x3::rule<class LetRule, Let>() =
    (word[into(&Let::name)] | expected("a name to define")) >> (sign("=") | expected("'='")) >>
    (expression[into(&Let::value)] | expected("a function, such as scale(x,2)")) >>
    -(keyword("if") >> condition[into(&Let::condition)]);

const auto select_item = x3::rule<class SelectItemRule, SelectItem>() =
    (expression[into(&SelectItem::term)] | expected("an attribute, an aggregate or *")) >>
    -(keyword("as") >> (word[into(&SelectItem::alias)] | expected("an alias"))) >>
    -(keyword("unit") >> (loose_word[into(&SelectItem::unit)] | expected("a unit")));

const auto sort_key = x3::rule<class SortKeyRule, SortKey>() =
    (expression[into(&SortKey::term)] | expected("something to sort by")) >>
    -(keyword("asc") | keyword("desc")[set(&SortKey::is_descending, true)]);

const auto format = x3::rule<class FormatRule, Term>() =
    word[into(&Term::word)] >>
    -(opening(1)[set(&Term::is_call, true)] >>
      (-format_argument[onto(&Term::arguments)] % sign(",")) >> closing(1, "',' or ')'"));

constexpr auto into_from = [](auto& context) {
  x3::_val(context).from = std::make_shared<const Query>(std::move(x3::_attr(context)));
};

const auto by = keyword("by") | expected("BY");

const auto clause =
    (keyword("let") >> let[onto(&Query::lets)] % sign(",")) |
    (keyword("select") >> select_item[onto(&Query::select)] % sign(",")) |
    (keyword("aggregate") >>
     (factor[onto(&Query::aggregates)] | expected("an aggregate")) % sign(",")) |
    (keyword("where") >> condition[onto(&Query::where)] % sign(",")) |
    (keyword("group") >> by >>
     (expression[onto(&Query::group_by)] | expected("an attribute")) % sign(",")) |
    (keyword("order") >> by >> sort_key[onto(&Query::order_by)] % sign(",")) |
    (keyword("format") >> (format[into(&Query::format)] | expected("a formatter"))) |
    (keyword("having") >> condition[onto(&Query::having)] % sign(",")) |
    (keyword("limit") >> (word[into(&Query::limit)] | expected("a number of rows"))) |
    (keyword("pivot") >> (word[into(&Query::pivot)] | expected("an attribute"))) |
    (keyword("under") >> (word[into(&Query::under)] | expected("a region"))) |
    (keyword("depth") >> (word[into(&Query::depth)] | expected("a number of levels"))) |
    (keyword("from") >>
     (opening(0) | expected("a query in parentheses; files are named on the command line")) >>
     clauses[into_from] >> closing(0, "a clause or ')'"));

const auto clauses_def = x3::eps >> *clause;

BOOST_SPIRIT_DEFINE(expression, condition, clauses)

const auto query = x3::rule<class QueryRule, Query>() =
    clauses[adopt] >> -sign(";") >>
    (end_of_query | expected("a clause, such as SELECT, WHERE, GROUP BY, ORDER BY or FORMAT"));

std::string describe(const SyntaxError& error, const std::shared_ptr<const std::string>& source) {
  const auto begin = static_cast<std::size_t>(error.where - source->data());
  const std::size_t stop = std::min(source->find_first_of(" \t\r\n,;=<>()", begin), source->size());
  const std::size_t end = std::min(std::max(stop, begin + 1), source->size());
  const std::string found = source->substr(begin, end - begin);
  std::string message = "expected " + error.expected;
  if (found.empty()) {
    message += ", but the query ends";
  } else if (found.size() > 1 && is_operator({found.substr(0, 1)})) {
    message += "; an operator stands between spaces";
  } else if (error.expected.starts_with("a clause")) {
    message += suggestion(found, {clause_keywords.begin(), clause_keywords.end()});
  }
  return point_at({source, begin, end}, message);
}

}  // namespace

Parsed parse(std::string text) {
  Parsed parsed;
  if (text.size() > longest_query) {
    parsed.error =
        "the query is longer than the limit of " + std::to_string(longest_query >> 20) + " MiB";
    return parsed;
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  ParseState state{std::make_shared<const std::string>(std::move(text))};
  const char* first = state.source->data();
  try {
    x3::parse(first, first + state.source->size(), x3::with<ParseState>(state)[query],
              parsed.query);
  } catch (const SyntaxError& error) {
    parsed.error = describe(error, state.source);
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

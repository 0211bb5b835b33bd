#pragma once

// The Spirit X3 parsers and actions that the grammar in parser.cpp is written with.

#include <boost/spirit/home/x3/core/call.hpp>
#include <boost/spirit/home/x3/core/parser.hpp>
#include <boost/spirit/home/x3/core/skip_over.hpp>
#include <boost/spirit/home/x3/support/traits/move_to.hpp>

#include "calql/diagnostics.hpp"
#include "calql/words.hpp"

namespace caliq::calql {

namespace x3 = boost::spirit::x3;

inline constexpr int deepest_nesting = 100;
inline constexpr int most_operators = 1000;

struct ParseState {
  std::shared_ptr<const std::string> source;
  int depth = 0;
  int open_calls = 0;  ///< inside one, = < and > are ordinary characters
  int operators = 0;

  [[nodiscard]] std::string_view stops() const {
    return open_calls > 0 ? argument_stops : word_stops;
  }

  /// Reads the word at `first` and moves past it; says no if there is none.
  bool read(const char*& first, const char* last, std::string_view word_ends, Word& word,
            bool is_pattern = false) const {
    const char* end = read_word(first, last, word_ends, word, is_pattern);
    word.span = {source, static_cast<std::size_t>(first - source->data()),
                 static_cast<std::size_t>(end - source->data())};
    return std::exchange(first, end) != end;
  }
};

/// A parser from a function `(state, first, last[, word])` that moves `first` past what it matches.
template <class Attribute, class Match>
struct Primitive : x3::parser<Primitive<Attribute, Match>> {
  using attribute_type = Attribute;
  static constexpr bool has_attribute = !std::is_same_v<Attribute, x3::unused_type>;

  constexpr explicit Primitive(Match function) : match(function) {}

  template <class Context, class RuleContext, class Result>
  bool parse(const char*& first, const char* last, const Context& context, RuleContext& /*rule*/,
             [[maybe_unused]] Result& result) const {
    ParseState& state = x3::get<ParseState>(context);
    const char* at = skip_blanks(first, last);
    if constexpr (has_attribute) {
      Attribute value;
      if (!match(state, at, last, value)) return false;
      x3::traits::move_to(std::move(value), result);
    } else if (!match(state, at, last)) {
      return false;
    }
    first = at;
    return true;
  }

  Match match;
};

template <class Match>
constexpr auto word_that(Match match) {
  return Primitive<Word, Match>(match);
}

template <class Match>
constexpr auto token(Match match) {
  return Primitive<x3::unused_type, Match>(match);
}

/// A word that equals `text` in any case. No word is reserved.
constexpr auto keyword(std::string_view text) {
  return token([text](ParseState& state, const char*& at, const char* last) {
    Word word;
    return state.read(at, last, word_stops, word) && lower_case(word.text) == text;
  });
}

constexpr auto sign(std::string_view text) {
  return token([text](ParseState&, const char*& at, const char* last) {
    if (!std::string_view(at, last).starts_with(text)) return false;
    at += text.size();
    return true;
  });
}

/// The last alternative where something must follow: it says what.
constexpr auto expected(std::string_view what) {
  return token([what](ParseState&, const char*& at, const char*) -> bool {
    throw SyntaxError{at, std::string(what)};
  });
}

/// One of the operators in `signs`, as a word of its own.
constexpr auto operator_of(std::string_view signs) {
  return word_that([signs](ParseState& state, const char*& at, const char* last, Word& word) {
    const char* start = at;
    if (!state.read(at, last, state.stops(), word) || !is_operator(word) ||
        !signs.contains(word.text))
      return false;
    if (++state.operators > most_operators)
      throw SyntaxError{start, "at most " + std::to_string(most_operators) + " operators"};
    return true;
  });
}

/// `calls` is 1 for the parentheses of a call, and else 0.
constexpr auto opening(int calls) {
  return token([calls](ParseState& state, const char*& at, const char* last) {
    if (at == last || *at != '(') return false;
    if (++state.depth > deepest_nesting)
      throw SyntaxError{at,
                        "at most " + std::to_string(deepest_nesting) + " levels of parentheses"};
    state.open_calls += calls;
    ++at;
    return true;
  });
}

constexpr auto closing(int calls, std::string_view what) {
  return token([calls, what](ParseState& state, const char*& at, const char* last) {
    if (at == last || *at != ')') throw SyntaxError{at, std::string(what)};
    --state.depth;
    state.open_calls -= calls;
    ++at;
    return true;
  });
}

// Semantic actions, on what the enclosing rule builds.

inline constexpr auto adopt = [](auto& context) {
  x3::_val(context) = std::move(x3::_attr(context));
};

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

}  // namespace caliq::calql

#include "calql/words.hpp"

#include <algorithm>

namespace caliq::calql {
namespace {

constexpr std::string_view spaces = " \t\n\v\f\r";

bool is_one_of(char c, std::string_view set) {
  return set.contains(c);
}

bool starts_comment(std::string_view text) {
  return text.starts_with('#') || text.starts_with("--");
}

bool ends_word(const char* at, const char* last, std::string_view stops) {
  if (at == last) return true;
  const char c = *at == '!' && at + 1 != last && at[1] == '=' ? '=' : *at;
  return is_one_of(c, stops) || is_one_of(c, spaces);
}

/// Single quotes count only around a whole word, since names may hold them. Null if they do not.
const char* read_single_quoted(const char* at, const char* last, std::string_view stops,
                               Word& word) {
  if (at == last || *at != '\'') return nullptr;
  std::string text;
  for (++at; at != last; ++at) {
    if (*at == '\'' && at + 1 != last && at[1] == '\'') {
      ++at;
    } else if (*at == '\'' && ends_word(at + 1, last, stops)) {
      word = {std::move(text), true};
      return at + 1;
    }
    text += *at;
  }
  return nullptr;
}

}  // namespace

const char* skip_blanks(const char* at, const char* last) {
  for (;;) {
    at = std::find_if_not(at, last, [](char c) { return is_one_of(c, spaces); });
    if (!starts_comment({at, last})) return at;
    at = std::find_if(at, last, [](char c) { return is_one_of(c, "\r\n"); });
  }
}

const char* read_word(const char* at, const char* last, std::string_view stops, Word& word,
                      bool is_pattern) {
  if (const char* end = read_single_quoted(at, last, stops, word)) return end;
  const char* open_quote = nullptr;
  for (; at != last; ++at) {
    if (*at == '\\' && at + 1 != last) {
      if (is_pattern && at[1] != '"') word.text += *at;
      word.text += *++at;
      word.is_quoted = true;
    } else if (*at == '"') {
      open_quote = open_quote == nullptr ? at : nullptr;
      word.is_quoted = true;
    } else if (open_quote == nullptr && ends_word(at, last, stops)) {
      break;
    } else {
      word.text += *at;
    }
  }
  if (open_quote != nullptr) throw SyntaxError{open_quote, "a closing quote for this one"};
  return at;
}

std::string spell(const Word& word) {
  const std::string& text = word.text;
  const bool is_plain =
      !text.empty() && !starts_comment(text) && !text.starts_with('\'') && !word.is_quoted &&
      std::ranges::none_of(text, [](char c) {
        return is_one_of(c, word_stops) || is_one_of(c, spaces) || is_one_of(c, "\"\\!");
      });
  if (is_plain) return text;
  // Single quotes keep backslashes, so they serve patterns and names alike.
  const char quote = text.find_first_of("\"\\") == std::string::npos ? '"' : '\'';
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

bool is_operator(const Word& word) {
  return !word.is_quoted && word.text.size() == 1 && is_one_of(word.text[0], "+-*/");
}

}  // namespace caliq::calql

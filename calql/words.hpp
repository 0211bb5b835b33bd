#pragma once

// CalQL's words have rules of their own. These are the primitives that its grammar is built from.

#include <string>
#include <string_view>

#include "calql/ast.hpp"

namespace caliq::calql {

inline constexpr std::string_view word_stops = ",;=<>()";
inline constexpr std::string_view argument_stops = ",;()";

struct SyntaxError {
  const char* where;
  std::string expected;
};

/// Past white space and comments.
const char* skip_blanks(const char* at, const char* last);

/// Reads up to the first of `stops` or white space that is not quoted or escaped, and gives the
/// end. A pattern keeps the backslashes that do not escape a quote. Throws a SyntaxError.
const char* read_word(const char* at, const char* last, std::string_view stops, Word& word,
                      bool is_pattern = false);

/// The text that reads back as this word.
std::string spell(const Word& word);

bool is_operator(const Word& word);

}  // namespace caliq::calql

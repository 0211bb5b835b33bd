#pragma once

// A query as it was written. Nothing here knows a function, a formatter or an attribute by name.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace caliq::calql {

/// Where in its query something stands. It has no source if a program made it.
struct Span {
  std::shared_ptr<const std::string> source;
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Word {
  std::string text;  ///< without quotes and backslashes
  bool is_quoted = false;
  Span span = {};
};

/// A name or a number, a call, or an operation such as `a + b`, which is a call of its sign.
struct Term {
  Word word;
  bool is_call = false;
  std::vector<Term> arguments = {};
  bool is_operation = false;
  bool is_grouped = false;  ///< in parentheses

  [[nodiscard]] bool is_word() const { return !is_call && !is_grouped; }
};

enum class Comparison : std::uint8_t {
  present,
  equal,  ///< to any of the values
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  like,
  matches,
};

struct Condition {
  enum class Kind : std::uint8_t { test, all, any };

  Kind kind = Kind::test;
  bool is_negated = false;  ///< by NOT before it
  std::vector<Condition> parts = {};

  // Of a test.
  Term subject = {};
  Comparison comparison = Comparison::present;
  std::vector<Term> values = {};  ///< a pattern keeps its backslashes
  bool excludes = false;          ///< as `!=`, `NOT IN` and `NOT LIKE` do
};

struct Let {
  Word name;
  Term value;
  std::optional<Condition> condition;
};

struct SelectItem {
  Term term;
  std::optional<Word> alias = {};
  std::optional<Word> unit = {};
};

struct SortKey {
  Term term;
  bool is_descending = false;
};

/// Repeated lists are joined; of the other clauses the last counts.
struct Query {
  std::shared_ptr<const Query> from;
  std::vector<Let> lets;
  std::vector<SelectItem> select;
  std::vector<Term> aggregates;
  std::vector<Condition> where;
  std::optional<Word> under;
  std::optional<Word> depth;
  std::vector<Term> group_by;
  std::vector<Condition> having;
  std::optional<Word> pivot;
  std::vector<SortKey> order_by;
  std::optional<Word> limit;
  std::optional<Term> format;

  // Only flags can say these.
  std::vector<Word> excluded;   ///< attributes not to print
  bool is_grand_total = false;  ///< group by nothing
  std::string if_empty;         ///< a warning for a result without rows
};

}  // namespace caliq::calql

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

/// A name or a number, or a call.
struct Term {
  Word word;
  bool is_call = false;
  std::vector<Term> arguments = {};
};

enum class Comparison : std::uint8_t {
  present,
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
};

struct Condition {
  bool is_negated = false;
  Word name;
  Comparison comparison = Comparison::present;
  Word value;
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

/// Repeated clauses are joined; the last FORMAT counts.
struct Query {
  std::vector<Let> lets;
  std::vector<SelectItem> select;
  std::vector<Term> aggregates;
  std::vector<Condition> where;
  std::vector<Word> group_by;
  std::vector<SortKey> order_by;
  std::optional<Term> format;

  // Only flags can say these.
  std::vector<Word> excluded;   ///< attributes not to print
  bool is_grand_total = false;  ///< group by nothing
};

}  // namespace caliq::calql

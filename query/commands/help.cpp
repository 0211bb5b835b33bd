#include "query/commands/help.hpp"

#include <fmt/ranges.h>

#include <array>
#include <caliq/error.hpp>

#include "calql/diagnostics.hpp"
#include "format/support/fill_in.hpp"
#include "query/aggregate/aggregates.hpp"
#include "query/output/formats.hpp"

namespace caliq {
namespace {

template <class Table>
std::string list_calls(const Table& table) {
  std::string text;
  for (const auto& entry : table) {
    const Signature& signature = entry.signature;
    text += fill_in("  {:<30}{}\n", fill_in("{}({})", signature.name, signature.parameters),
                    signature.summary);
  }
  return text;
}

std::string list_formats() {
  std::string text;
  for (const Format* format : formats()) {
    std::vector<std::string_view> names;
    for (const Parameter& parameter : format->parameters) names.push_back(parameter.name);
    const std::string arguments = names.empty() ? "" : fill_in("({})", fmt::join(names, ", "));
    text += fill_in("  {}{}\n      {}\n", format->name, arguments, format->summary);
  }
  return text;
}

struct Topic {
  std::string_view name;
  std::string_view text;
  std::string (*table)() = nullptr;
};

constexpr std::array topics{
    Topic{"calql", R"(A CalQL query is made of these clauses, each optional, in any order:

  FROM (query)                                   take the records from another query
  LET name = expression [IF condition], ...      add a value to each record
  WHERE condition, ...                           keep the records that pass every condition
  UNDER region  DEPTH n                          re-root and shorten the paths
  SELECT item [AS alias] [UNIT unit], ...        attributes, aggregates, arithmetic, path or *
  AGGREGATE aggregate, ...                       aggregates, without choosing the columns
  GROUP BY attribute, ...                        one result for each distinct key
  HAVING condition, ...                          keep the results that pass every condition
  PIVOT attribute                                a column for each of its values
  ORDER BY key [ASC | DESC], ...                 sort; the first key leads
  LIMIT n                                        keep the first n results
  FORMAT formatter[(arguments)]                  how to print

They take effect in that order. Keywords ignore case; names do not. Quote a word that holds a
space or one of , ; = < > ( ) with "..." or '...'. A word that starts with -- or # starts a
comment. Every record also has `file`, its run's globals, and `time`: its exclusive seconds.

  cali-query -q "select sum(time) group by path format tree" trace.cali
)"},
    Topic{"let", R"(LET name = expression [IF condition], ...

Gives each record a new value, before WHERE. A definition may use earlier ones. A record that
lacks an operand, or fails the condition, gets nothing. An expression is made of names, numbers,
parentheses, these functions, and + - * / with a space on each side.

)",
          [] { return list_calls(functions()); }},
    Topic{"select", R"(SELECT item [AS alias] [UNIT unit], ...

An item is an attribute, `path` (the nested regions), `*` (everything), `globals()` (those that
vary between runs), an aggregate, or arithmetic such as max(t) / avg(t). With an aggregate and no
GROUP BY, records are grouped by the other columns that are shown.

)",
          [] { return list_calls(aggregates()); }},
    Topic{"where", R"(WHERE condition, ...

Keeps the records that pass every condition. A condition looks at every nesting level, so
region=main keeps all that happened inside main.

  a                   the record has a
  a=v                 some value of a is v; also <, <=, > and >=
  a!=v                the record has a, and no value of a is v
  a IN (v, w)         some value of a is one of these
  a LIKE "Calc%"      % stands for any text, and _ for one character
  a MATCHES "^MPI_"   a regular expression (RE2) matches part of a value
  path=main/solve     the whole path is this
  NOT a, NOT a=v      the opposite
  NOT a<v, NOT a>v    the same as a>=v and a<=v

Conditions combine with NOT, AND, OR and the comma, in that order of binding, and parentheses.
HAVING takes the same conditions, on the results of an aggregation.
)"},
    Topic{"groupby", R"(GROUP BY attribute, ...

Gives one result for each distinct combination of the keys, in order of first appearance. A key is
an attribute, `path` (the nested regions), `file`, or a global. Records that lack a key are grouped
by the keys that they have.
)"},
    Topic{"orderby", R"(ORDER BY key [ASC | DESC], ...

A key is an attribute, `path`, an alias or an aggregate. The first key leads, and a missing value
is the smallest. A tree puts each subtree where its first record would be.
)"},
    Topic{"format", R"(FORMAT formatter[(argument, name=value, ...)]

Without one: by the suffix of -o; else a tree or a table on a terminal; else cali.

)",
          list_formats},
};

std::vector<std::string_view> topic_names() {
  std::vector<std::string_view> names;
  names.reserve(topics.size());
  for (const Topic& topic : topics) names.push_back(topic.name);
  return names;
}

}  // namespace

std::string help_on(std::string_view topic) {
  for (const Topic& known : topics) {
    if (known.name == calql::lower_case(topic))
      return std::string(known.text) + (known.table != nullptr ? known.table() : "");
  }
  throw Error(fill_in("there is no help on {}; the topics are {}, configs", topic, help_topics()));
}

std::string all_help() {
  std::string text;
  for (const Topic& topic : topics) text += help_on(topic.name) + '\n';
  return text;
}

std::string help_topics() {
  return fill_in("{}", fmt::join(topic_names(), ", "));
}

}  // namespace caliq

#include "query/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <caliq/error.hpp>

#include "calql/diagnostics.hpp"
#include "query/aggregate/aggregates.hpp"
#include "query/output/formatter.hpp"

namespace caliq {
namespace {

template <class Table>
std::string list_calls(const Table& table) {
  std::string text;
  for (const auto& entry : table) {
    const Signature& signature = entry.signature;
    text += fmt::format("  {:<30}{}\n", fmt::format("{}({})", signature.name, signature.parameters),
                        signature.summary);
  }
  return text;
}

std::string list_formats() {
  std::string text;
  for (const Format* format : formats()) {
    std::vector<std::string_view> names;
    for (const Parameter& parameter : format->parameters) names.push_back(parameter.name);
    const std::string arguments = names.empty() ? "" : fmt::format("({})", fmt::join(names, ", "));
    text += fmt::format("  {}{}\n      {}\n", format->name, arguments, format->summary);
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

  LET name = function(...) [IF condition], ...   add a value to each record
  WHERE condition, ...                           keep the records that pass every condition
  SELECT item [AS alias] [UNIT unit], ...        attributes, aggregates, path or *
  AGGREGATE aggregate, ...                       aggregates, without choosing the columns
  GROUP BY attribute, ...                        one result for each distinct key
  ORDER BY key [ASC | DESC], ...                 sort; the first key leads
  FORMAT formatter[(arguments)]                  how to print

They take effect in that order. Keywords ignore case; names do not. Quote a word that holds a
space or one of , ; = < > ( ) with "...". Every record also has `file`, and its run's globals.

  cali-query -q "select sum(time.duration.ns) group by path format tree" trace.cali
)"},
    Topic{"let", R"(LET name = function(arguments) [IF condition], ...

Gives each record a new value, before WHERE. A definition may use earlier ones. A record that
lacks an operand, or fails the condition, gets nothing.

)",
          [] { return list_calls(functions()); }},
    Topic{"select", R"(SELECT item [AS alias] [UNIT unit], ...

An item is an attribute, `path` (the nested regions), `*` (everything) or an aggregate. With an
aggregate and no GROUP BY, records are grouped by the other columns that are shown.

)",
          [] { return list_calls(aggregates()); }},
    Topic{"where", R"(WHERE condition, ...

Keeps the records that pass every condition. A condition looks at every nesting level, so
region=main keeps all that happened inside main.

  a                   the record has a
  a=v                 some value of a is v; also <, <=, > and >=
  a!=v                the record has a, and no value of a is v
  path=main/solve     the whole path is this
  NOT a, NOT a=v      the opposite
  NOT a<v, NOT a>v    the same as a>=v and a<=v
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
  throw Error(
      fmt::format("there is no help on {}; the topics are {}, configs", topic, help_topics()));
}

std::string help_topics() {
  return fmt::format("{}", fmt::join(topic_names(), ", "));
}

}  // namespace caliq

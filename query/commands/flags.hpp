#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/query.hpp"

namespace caliq {

/// The flags of cali-query that stand for parts of a query, as they were given.
struct QueryFlags {
  std::string query;
  std::optional<std::string> select;
  std::optional<std::string> aggregate;
  std::optional<std::string> aggregate_key;
  std::optional<std::string> print_attributes;
  std::optional<std::string> sort_by;
  std::optional<std::string> format;  ///< the name of one, which overrides FORMAT
  std::optional<std::string> format_template;
  std::optional<std::string> title;
  std::optional<std::string> path_attributes;
};

/// The query that the flags amount to.
///
/// Lists are separated by commas or colons, but a name with a colon in it wins if the data has it.
/// So for a list with a colon this reads the inputs first, and makes them fit to be read again.
calql::Query build_query(const QueryFlags& flags, std::vector<Input>& inputs,
                         const ReadOptions& options);

}  // namespace caliq

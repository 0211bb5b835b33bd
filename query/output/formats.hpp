#pragma once

// Every format. Each is defined in the file of its formatter.

#include <array>
#include "query/output/formatter.hpp"

namespace caliq {

/// For a terminal: a tree if the records turn out to have paths, else a table.
extern const Format tree_or_table_format;

extern const Format cali_format;
extern const Format compact_format;
extern const Format csv_format;
extern const Format expand_format;
extern const Format flame_graph_format;
extern const Format folded_format;
extern const Format html_format;
extern const Format json_format;
extern const Format json_split_format;
extern const Format jsonl_format;
extern const Format markdown_format;
extern const Format table_format;
extern const Format template_format;
extern const Format trace_format;
extern const Format tree_format;

/// Those that a query can name, in the order of the help.
inline std::span<const Format* const> formats() {
  static constexpr std::array table{
      &table_format,   &tree_format,     &json_format,        &json_split_format, &jsonl_format,
      &csv_format,     &markdown_format, &expand_format,      &template_format,   &cali_format,
      &compact_format, &folded_format,   &flame_graph_format, &trace_format,      &html_format};
  return table;
}

}  // namespace caliq

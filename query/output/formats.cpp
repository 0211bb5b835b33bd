#include <array>

#include "query/output/formatter.hpp"

namespace caliq {

std::span<const Format* const> formats() {
  static constexpr std::array table{
      &table_format,   &tree_format,     &json_format,        &json_split_format, &jsonl_format,
      &csv_format,     &markdown_format, &expand_format,      &template_format,   &cali_format,
      &compact_format, &folded_format,   &flame_graph_format, &trace_format,      &html_format};
  return table;
}

}  // namespace caliq

#include "query/commands/shorthands.hpp"

#include <fmt/ranges.h>

#include "format/support/fill_in.hpp"
#include "query/bind/calls.hpp"
#include "query/output/formats.hpp"
#include "query/query.hpp"
#include "query/usual_names.hpp"

namespace caliq {
namespace {

constexpr const char* top_regions = R"(
    LET visits = first({})
    SELECT path, sum(time) AS time, percent_total(time) AS share UNIT %, sum(visits) AS visits
    WHERE path GROUP BY path ORDER BY time DESC FORMAT table(column-width=0))";

constexpr const char* all_runs =
    "SELECT file, globals(), sum(time) AS time GROUP BY file FORMAT table";
constexpr const char* top_runs = "ORDER BY time DESC";

constexpr const char* tree_of_time = R"(
    SELECT path, sum(time) AS time, inclusive_sum(time) AS inclusive,
           inclusive_percent_total(time) AS share UNIT %
    GROUP BY path FORMAT tree)";

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// What the user has selected or grouped by comes on top.
void merge(const calql::Query& usual, bool has_format, calql::Query& query) {
  append(query.lets, usual.lets);
  std::vector<calql::SelectItem> select = usual.select;
  for (const calql::Term& key :
       query.select.empty() ? query.group_by : std::vector<calql::Term>()) {
    if (!select.empty() && !is_path(key)) select.insert(select.begin() + 1, {key});
  }
  append(select, query.select);
  if (query.group_by.empty()) {
    for (const calql::SelectItem& item : query.select) {
      if (!item.term.is_call && !is_star(item.term) && !usual.group_by.empty())
        query.group_by.push_back(item.term);
    }
  }
  query.select = std::move(select);
  append(query.where, usual.where);
  append(query.group_by, usual.group_by);
  append(query.order_by, usual.order_by);
  if (!has_format && usual.format) query.format = usual.format;
}

}  // namespace

void apply_shorthands(const Shorthands& shorthands, const std::string& output_path,
                      bool is_comparison, calql::Query& query) {
  if (shorthands.under) query.under = {*shorthands.under};
  if (shorthands.depth) query.depth = {*shorthands.depth};
  if (shorthands.top) query.limit = {*shorthands.top};
  if (is_comparison) return;
  const bool has_format = query.format || format_for_suffix(output_path) != nullptr;
  if (shorthands.lists_runs) {
    PresentationPlan shown;
    resolve_format(query, {output_path}, shown);
    if (shown.format == &html_format && !shorthands.top) return;  // a report has its own list
    merge(parse_query(all_runs), has_format, query);
    if (shorthands.top) merge(parse_query(top_runs), has_format, query);
  } else if (shorthands.top) {
    if (query.where.empty() && query.having.empty() && !query.under)
      query.if_empty = "no record is in a region, so there is nothing to rank";
    merge(parse_query(fill_in(top_regions, fmt::join(visit_count_names, ","))), has_format, query);
  } else if ((shorthands.under || shorthands.depth) && query.select.empty() &&
             query.aggregates.empty()) {
    // Some formats take the records as they are.
    PresentationPlan shown;
    resolve_format(query, {output_path}, shown);
    if (!has_format || !(shown.needs.whole_records || shown.needs.ignores_select))
      merge(parse_query(tree_of_time), has_format, query);
  }
}

}  // namespace caliq

#include "query/gate/gate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <caliq/error.hpp>

#include "calql/printer.hpp"
#include "format/support/fill_in.hpp"
#include "query/bind/calls.hpp"
#include "query/gate/completeness.hpp"
#include "query/gate/notes.hpp"
#include "query/in_memory.hpp"

namespace caliq {
namespace {

constexpr std::array status_names{"regression", "inconclusive", "slower", "appeared",
                                  "vanished",   "faster",       "",       "too small"};

Table make_table(Catalog& catalog, std::span<const RegionChange> rows) {
  Catalog::Editor editor = catalog.edit();
  Table table;
  for (const RegionChange& row : rows) {
    std::vector<const Attribute*> columns;
    std::vector<Cell> cells;
    const auto add = [&](std::string_view name, Value value, std::string_view unit = {}) {
      columns.push_back(&editor.attribute({name, value.type, property::as_value, {}, unit}));
      cells.push_back(value.cell);
    };
    if (row.before.median != 0 || row.status == Finding::ignored)
      add("old", Value::of(row.before.median));
    if (row.status != Finding::vanished) add("new", Value::of(row.after.median));
    if (row.change) add("change", Value::of(100 * row.change->estimate), "%");
    if (row.change && row.change->interval) {
      add("low", Value::of(100 * row.change->interval->low), "%");
      add("high", Value::of(100 * row.change->interval->high), "%");
    }
    if (row.status != Finding::same)
      add("status",
          {Type::string, editor.name(status_names.at(static_cast<std::size_t>(row.status))).cell});
    table.add(editor.shape({&row.path, 1}, columns), cells);
  }
  for (const char* name : {"old", "new", "change", "low", "high", "status"})
    editor.attribute({name, Type::real, property::hidden});
  return table;
}

/// The globals of the rows, from which a flame graph or a report learns what it shows.
Record describe_comparison(Catalog& catalog, std::string_view metric,
                           const std::vector<std::string>& notes) {
  Catalog::Editor editor = catalog.edit();
  const auto add = [&](const Node* above, std::string_view name, std::string_view text) {
    return editor.text_node(above, editor.attribute({name, Type::string, property::global}), text);
  };
  const Node* globals =
      add(add(nullptr, "metric", metric), "notes", fill_in("{}", fmt::join(notes, "\n")));
  return {&editor.shape({&globals, 1}, {}), nullptr};
}

/// Splits the clauses into those for the records, and those for the rows.
std::pair<calql::Query, calql::Query> split(calql::Query rows, const std::string& output_path) {
  if (rows.from || rows.pivot || !rows.group_by.empty() || !rows.aggregates.empty()) {
    throw Error("a comparison is by path, so it takes no FROM, GROUP BY, AGGREGATE or PIVOT");
  }
  calql::Query records;
  records.lets.swap(rows.lets);
  records.where.swap(rows.where);
  records.under.swap(rows.under);
  records.depth.swap(rows.depth);
  const calql::Query usual =
      parse_query("SELECT path, old, new, change, low, high, status FORMAT table(column-width=0)");
  if (rows.select.empty()) rows.select = usual.select;
  if (!rows.format && format_for_suffix(output_path) == nullptr) rows.format = usual.format;
  return {std::move(records), std::move(rows)};
}

}  // namespace

bool compare_runs(const calql::Query& query, std::vector<Input> baseline,
                  std::vector<Input> candidate, Output& output, const QueryOptions& options,
                  const GateOptions& gate) {
  const auto [for_records, for_rows] = split(query, options.output_path);
  Catalog catalog;
  const Job job = options.read.job(catalog);
  Job reading = job;
  // A file that is empty or cut short would pass for a fast run.
  if (!options.read.skips_bad_files && !options.read.salvages) {
    reading.warn = [](const std::string& warning) {
      throw Error(warning + "; a comparison needs complete data");
    };
  }
  Side before = measure_side(reading, for_records, gate.metric, std::move(baseline), options.read);
  Side after = measure_side(reading, for_records, gate.metric, std::move(candidate), options.read);
  require_complete_runs(before, after);
  std::vector<RegionChange> rows = pair_up(before, after);
  const Summary old_totals(before.totals);
  const Summary new_totals(after.totals);
  const std::size_t tested = judge_all(rows, old_totals, new_totals, gate);
  const bool has_slower_region = rows.front().status == Finding::regression;
  const bool has_slower_total = total_has_regressed(old_totals, new_totals, tested, gate);
  std::vector<std::string> notes = differing_globals(before, after);
  if (before.jobs.size() == 1 && after.jobs.size() == 1) {
    notes.emplace_back(
        "with one run on each side there is no confidence interval, so the threshold alone "
        "decides");
  }
  const std::string compared = fill_in("{} of {} regions, in {} and {} runs", gate.metric, tested,
                                       before.jobs.size(), after.jobs.size());
  notes.push_back(total_change(rows));
  notes.push_back("compared " + compared +
                  (gate.fail_above ? ": " + verdict(rows, *gate.fail_above) : ""));
  if (has_slower_total && !has_slower_region) {
    notes.back() += fill_in(", but the total of a run has, from {:.4g} to {:.4g}",
                            old_totals.median, new_totals.median);
  }

  Table table = make_table(catalog, rows);
  table.globals = describe_comparison(catalog, gate.metric, notes);
  try {
    print(job, for_rows, table, output, options.output_path);
  } catch (const PipeClosed&) {
    // The verdict stands, however much of it was read.
  }

  std::ranges::for_each(notes, gate.note);
  return has_slower_region || has_slower_total;
}

std::string explain_comparison(const calql::Query& query, const std::string& output_path,
                               const GateOptions& gate) {
  const auto [for_records, for_rows] = split(query, output_path);
  return fill_in(
      "-- The records, which are summed by run and path:\n{}\n-- For the rows that compare the "
      "sides:\n{}\n",
      calql::to_text(side_query(for_records, gate.metric)), calql::to_text(for_rows));
}

double parse_percentage(const std::string& option, std::string_view text) {
  const Value number = parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!number || !(number.real() >= 0))
    throw Error(option, fill_in("expected a percentage such as 5%, found {}", text));
  return number.real() / 100;
}

}  // namespace caliq

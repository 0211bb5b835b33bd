#include "query/gate/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <caliq/error.hpp>
#include <cmath>

#include "calql/printer.hpp"
#include "query/bind/calls.hpp"
#include "query/exec/varying_globals.hpp"
#include "query/gate/estimate.hpp"
#include "query/gate/side.hpp"
#include "query/in_memory.hpp"
#include "query/output/display.hpp"

namespace caliq {
namespace {

/// In the order in which rows are printed.
enum class Status : std::uint8_t {
  regression,
  inconclusive,
  slower,
  appeared,
  vanished,
  faster,
  same,
  ignored
};
constexpr std::array status_names{"regression", "inconclusive", "slower", "appeared",
                                  "vanished",   "faster",       "",       "too small"};

struct Row {
  const Node* path;
  Summary before;
  Summary after;
  std::optional<Change> change = {};
  Status status = Status::ignored;
};

/// A run that lacks a region spent nothing in it.
std::vector<Row> pair_up(Side& before, Side& after) {
  const auto summary = [](std::vector<double> values, const Side& side) {
    values.resize(side.jobs.size());
    return Summary(std::move(values));
  };
  std::vector<Row> rows;
  IdTable<std::size_t> numbers;
  const Summary absent({0.0});
  for (Side::Region& region : before.regions) {
    rows.push_back({region.path, summary(std::move(region.values), before), absent});
    numbers[region.path->id] = rows.size();
  }
  for (Side::Region& region : after.regions) {
    const std::size_t number = numbers[region.path->id];
    Row& row = number != 0 ? rows[number - 1] : rows.emplace_back(Row{region.path, absent, absent});
    row.after = summary(std::move(region.values), after);
  }
  return rows;
}

Status judge(const Change& change, const GateOptions& gate) {
  if (gate.fail_above && is_regression(change, *gate.fail_above)) return Status::regression;
  if (gate.fail_above && change.estimate > *gate.fail_above) return Status::inconclusive;
  if (!change.interval) return Status::same;
  if (change.interval->low > 0) return Status::slower;
  return change.interval->high < 0 ? Status::faster : Status::same;
}

/// Gives the number of regions tested. A new region has nothing to be held against but the total.
std::size_t judge_all(std::vector<Row>& rows, const Summary& old_totals, const Summary& new_totals,
                      const GateOptions& gate) {
  double old_total = 0;
  double new_total = 0;
  for (const Row& row : rows) {
    old_total += std::abs(row.before.median);
    new_total += std::abs(row.after.median);
  }
  const auto is_shared = [](const Row& row) {
    return row.before.median != 0 && row.after.median != 0;
  };
  const auto matters = [&](const Row& row) {
    return std::abs(row.before.median) >= gate.ignore_below * old_total ||
           std::abs(row.after.median) >= gate.ignore_below * new_total;
  };
  if (std::none_of(rows.begin(), rows.end(), is_shared))
    throw Error("the two sides have no region in common");
  const auto tested = static_cast<std::size_t>(std::count_if(
      rows.begin(), rows.end(), [&](const Row& row) { return is_shared(row) && matters(row); }));
  if (tested == 0)
    throw Error("every region that both sides have is too small to compare; see --ignore-below");
  double added = 0;
  for (const Row& row : rows) added += is_shared(row) ? 0 : row.after.median - row.before.median;
  const bool has_costly_regions =
      gate.fail_above && old_totals.median > 0 && added > *gate.fail_above * old_totals.median &&
      is_regression(estimate_change(old_totals, new_totals, tested), *gate.fail_above);
  for (Row& row : rows) {
    if (is_shared(row)) {
      row.change = estimate_change(row.before, row.after, tested);
      row.status = matters(row) ? judge(*row.change, gate) : Status::ignored;
    } else if (row.before.median != row.after.median) {
      row.status = row.before.median != 0               ? Status::vanished
                   : has_costly_regions && matters(row) ? Status::regression
                                                        : Status::appeared;
    }
  }
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    const auto key = [](const Row& row) {
      return std::pair(row.status, -std::abs(row.after.median - row.before.median));
    };
    return key(a) < key(b);
  });
  return tested;
}

Table make_table(Catalog& catalog, std::span<const Row> rows) {
  Catalog::Editor editor = catalog.edit();
  Table table;
  for (const Row& row : rows) {
    std::vector<const Attribute*> columns;
    std::vector<Cell> cells;
    const auto add = [&](std::string_view name, Value value, std::string_view unit = {}) {
      columns.push_back(&editor.attribute({name, value.type, property::as_value, {}, unit}));
      cells.push_back(value.cell);
    };
    if (row.before.median != 0 || row.status == Status::ignored)
      add("old", Value::of(row.before.median));
    if (row.status != Status::vanished) add("new", Value::of(row.after.median));
    if (row.change) add("change", Value::of(100 * row.change->estimate), "%");
    if (row.change && row.change->interval) {
      add("low", Value::of(100 * row.change->interval->low), "%");
      add("high", Value::of(100 * row.change->interval->high), "%");
    }
    if (row.status != Status::same)
      add("status",
          {Type::string, editor.name(status_names.at(static_cast<std::size_t>(row.status))).cell});
    table.add(editor.shape({&row.path, 1}, columns), cells);
  }
  for (const char* name : {"old", "new", "change", "low", "high", "status"})
    editor.attribute({name, Type::real, property::hidden});
  return table;
}

std::string list_values(const GlobalValues& values) {
  constexpr std::size_t most_shown = 3;
  std::string text = values.distinct.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(values.distinct.size(), most_shown); ++i)
    text += (i > 0 ? ", " : "") + shorten(printable(to_string(values.distinct[i])), 40);
  return values.distinct.size() > most_shown ? text + ", ..." : text;
}

/// One that is new in every run of both sides, such as a start time, says nothing of either.
std::vector<std::string> differing_globals(const Side& before, const Side& after) {
  std::vector<std::string> notes;
  auto old_globals = survey_globals(before.runs);
  auto new_globals = survey_globals(after.runs);
  for (const auto& [name, values] : new_globals) old_globals.try_emplace(name);
  for (const auto& [name, old_values] : old_globals) {
    const GlobalValues& new_values = new_globals[name];
    const auto same = [](Value a, Value b) { return to_string(a) == to_string(b); };
    const auto varies = [](const GlobalValues& values) {
      return 2 * values.distinct.size() > values.runs;
    };
    const bool is_incidental =
        std::max(old_values.distinct.size(), new_values.distinct.size()) > 1 &&
        varies(old_values) && varies(new_values);
    if (is_incidental || name.starts_with("starttime") ||
        std::equal(old_values.distinct.begin(), old_values.distinct.end(),
                   new_values.distinct.begin(), new_values.distinct.end(), same))
      continue;
    notes.push_back(fmt::format("the global {} differs: {} in the baseline, {} now", name,
                                list_values(old_values), list_values(new_values)));
  }
  return notes;
}

/// The globals of the rows, from which a flame graph or a report learns what it shows.
Record describe_comparison(Catalog& catalog, std::string_view metric,
                           const std::vector<std::string>& notes) {
  Catalog::Editor editor = catalog.edit();
  const auto add = [&](const Node* above, std::string_view name, std::string_view text) {
    return editor.text_node(above, editor.attribute({name, Type::string, property::global}), text);
  };
  const Node* globals =
      add(add(nullptr, "metric", metric), "notes", fmt::format("{}", fmt::join(notes, "\n")));
  return {&editor.shape({&globals, 1}, {}), nullptr};
}

/// A run that was killed, or gave up, would pass for a fast one. If no run closes all its regions,
/// that is just how the program is written.
void require_finished_runs(const Side& before, const Side& after) {
  const Run* unfinished = nullptr;
  bool has_finished = false;
  for (const Side* side : {&before, &after}) {
    for (const Run& run : side->runs) {
      bool is_open = false;
      if (run.globals.shape != nullptr) {
        run.globals.for_each_entry([&](const Attribute& attribute, Value) {
          is_open |= attribute.name.text() == "caliq.unclosed";
        });
      }
      has_finished |= !is_open;
      if (is_open && unfinished == nullptr) unfinished = &run;
    }
  }
  if (unfinished != nullptr && has_finished) {
    throw Error(std::string(unfinished->file.text()),
                "this run ended inside a region, unlike others; a comparison needs complete data");
  }
}

/// So would a job that lost the file of a rank. It is held against the others of its size, or if
/// that is unknown, of its folder.
void require_all_ranks(const Side& before, const Side& after) {
  std::map<std::pair<std::string_view, std::string>, std::size_t> expected;
  for (const Side* side : {&before, &after}) {
    for (const MeasuredJob& job : side->jobs) {
      if (!job.is_by_rank) continue;
      const Run& run = side->runs[job.runs.front()];
      auto key = folder_and_size(run);
      if (!key.second.empty()) key.first = {};
      const std::size_t ranks = expected.try_emplace(key, job.runs.size()).first->second;
      if (ranks == job.runs.size()) continue;
      throw Error(std::string(run.file.text()),
                  fmt::format("its job has the files of {} ranks, and another has {}; a comparison "
                              "needs complete data",
                              job.runs.size(), ranks));
    }
  }
}

std::string verdict(std::span<const Row> rows, double threshold) {
  const auto count = [&](Status status) {
    return std::count_if(rows.begin(), rows.end(),
                         [&](const Row& row) { return row.status == status; });
  };
  const std::string text =
      fmt::format("{} regressed by more than {:g}%", count(Status::regression), 100 * threshold);
  const auto unclear = count(Status::inconclusive);
  return unclear == 0
             ? text
             : fmt::format("{}, and {} may have, but the runs are too few or too noisy to tell",
                           text, unclear);
}

/// It shows what a renamed region hides.
std::string total_change(std::span<const Row> rows) {
  double before = 0;
  double after = 0;
  for (const Row& row : rows) {
    before += row.before.median;
    after += row.after.median;
  }
  return fmt::format("the medians of all regions add up to {:.4g} in the baseline, and {:.4g} now",
                     before, after);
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
  require_finished_runs(before, after);
  require_all_ranks(before, after);
  std::vector<Row> rows = pair_up(before, after);
  const std::size_t tested = judge_all(rows, Summary(before.totals), Summary(after.totals), gate);
  std::vector<std::string> notes = differing_globals(before, after);
  if (before.jobs.size() == 1 && after.jobs.size() == 1) {
    notes.emplace_back(
        "with one run on each side there is no confidence interval, so the threshold alone "
        "decides");
  }
  const std::string compared = fmt::format("{} of {} regions, in {} and {} runs", gate.metric,
                                           tested, before.jobs.size(), after.jobs.size());
  notes.push_back(total_change(rows));
  notes.push_back("compared " + compared +
                  (gate.fail_above ? ": " + verdict(rows, *gate.fail_above) : ""));

  Table table = make_table(catalog, rows);
  table.globals = describe_comparison(catalog, gate.metric, notes);
  try {
    print(job, for_rows, table, output, options.output_path);
  } catch (const PipeClosed&) {
    // The verdict stands, however much of it was read.
  }

  std::for_each(notes.begin(), notes.end(), gate.note);
  return rows.front().status == Status::regression;
}

std::string explain_comparison(const calql::Query& query, const std::string& output_path,
                               const GateOptions& gate) {
  const auto [for_records, for_rows] = split(query, output_path);
  return fmt::format(
      "-- The records, which are summed by run and path:\n{}\n-- For the rows that compare the "
      "sides:\n{}\n",
      calql::to_text(side_query(for_records, gate.metric)), calql::to_text(for_rows));
}

double parse_percentage(const std::string& option, std::string_view text) {
  const Value number = parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!number || !(number.real() >= 0))
    throw Error(option, fmt::format("expected a percentage such as 5%, found {}", text));
  return number.real() / 100;
}

}  // namespace caliq

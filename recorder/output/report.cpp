#include "recorder/output/report.hpp"

#include <algorithm>

#include "format/support/hash.hpp"
#include "format/support/lists.hpp"
#include "query/bind/scope.hpp"
#include "query/query.hpp"
#include "recorder/config/syntax.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/world.hpp"
#include "recorder/output/spot.hpp"

namespace caliq::recorder {
namespace {

calql::Term parse_format(const std::string& text) {
  return parse_query("format " + text).format.value_or(calql::Term{});
}

bool is_for_people(const calql::Term& format) {
  const std::string& name = format.word.text;
  return name == "tree" || name == "table" || name == "expand" || name == "format";
}

std::string suffix_for(const calql::Term& format) {
  return is_for_people(format) ? ".txt" : format.word.text.starts_with("json") ? ".json" : ".cali";
}

}  // namespace

std::string format_named(const std::string& name) {
  return name == "hatchet" || name == "text" ? "cali" : name;
}

calql::Query parse_report_query(const std::string& text) {
  calql::Query query = parse_query(text);
  if (!query.format) query.format = parse_format("table");
  return query;
}

Needs needs_of(const calql::Query& query) {
  const Plan plan = bind(query, registry().catalog, {});
  Needs needs{"count", plan.aggregation() == nullptr || plan.aggregation()->keys.all_nodes};
  for (const auto& names : {plan.request.columns, plan.request.inherited}) {
    for (const Name name : names) add_to_list(needs.names, name.text());
  }
  return needs;
}

void Report::Stages::add(const std::string& local_clauses, const std::string& cross_clauses) {
  if (!local.empty()) local += ' ' + local_clauses;
  if (!cross.empty()) cross += ' ' + cross_clauses;
}

Report::Report(const std::string& channel, const Settings& settings,
               const std::vector<std::string>& counters, bool reads_trace)
    : merges_(settings.flag("CALI_REPORT_MERGE") == true && may_merge()),
      shows_summary_(settings.flag("CALI_REPORT_SUMMARY").value_or(true)),
      shows_series_(settings.flag("CALI_REPORT_SERIES").value_or(true)),
      job_{registry().catalog, 1, say_once} {
  choose_queries(settings, counters, reads_trace);
  // A recipe's queries name what a run may well lack.
  if (is_recipe_) job_.warn = [](const std::string&) {};
  const std::string path = choose_output(settings);
  needs_ = needs_of(formatted(main_.local));
  for (const std::string& text : {main_.cross, series_.local, series_.cross}) {
    if (!text.empty()) add_to_list(needs_.names, needs_of(formatted(text)).names);
  }
  const std::string option_prefix = std::string(Settings::global_prefix) + "opts:";
  for (const auto& [name, value] : settings.values) {
    if (name.starts_with(option_prefix) && value == "true")
      add_to_list(enabled_options_, name.substr(option_prefix.size()));
  }
  has_spot_series_ = layout_ == Layout::spot &&
                     std::ranges::contains(split(enabled_options_, ","), std::string("timeseries"));
  destination_ = std::make_unique<Destination>(
      path, Destination::Options{settings.flag("CALI_REPORT_APPEND"), false, merges_});
  const std::string rank = ".rank%mpi.rank%";
  unmerged_path_ = is_device(path) ? channel + rank : before_suffix(path, rank);
  if (!unmerged_path_.ends_with(".cali")) unmerged_path_ += ".cali";
}

void Report::choose_queries(const Settings& settings, const std::vector<std::string>& counters,
                            bool reads_trace) {
  main_.local = settings.text("CALI_REPORT_CUSTOM_CONFIG");
  if (!main_.local.empty()) return;
  const auto stages_of = [&](const std::string& prefix) {
    const std::string cross = settings.text(prefix + "CROSS_CONFIG");
    return Stages{settings.text(prefix + "CONFIG"),
                  cross.empty() && merges_ ? settings.text(prefix + "MPI_CONFIG") : cross,
                  cross.empty()};
  };
  main_ = stages_of("CALI_REPORT_");
  series_ = stages_of("CALI_SERIES_");
  const std::string layout = settings.text("CALI_REPORT_LAYOUT");
  layout_ = layout == "loops" ? Layout::loops : layout == "spot" ? Layout::spot : Layout::plain;
  is_recipe_ =
      settings.flag("CALI_REPORT_IS_RECIPE") == true && !reads_trace && !main_.local.empty();
  if (!is_recipe_) return;

  main_.add(settings.text("CALI_REPORT_CLAUSES"), settings.text("CALI_REPORT_CROSS_CLAUSES"));
  if (layout_ == Layout::loops)
    series_.add(settings.text("CALI_REPORT_CLAUSES"), settings.text("CALI_REPORT_CROSS_CLAUSES"));
  for (const std::string& counter : counters) {
    const auto total_of = [&](const std::string& operand) {
      return "select sum(\"" + operand + "\") as \"" + counter + '"';
    };
    for (Stages* stages : {&main_, &series_})
      stages->add(total_of(counter), total_of("sum#" + counter));
  }
}

std::string Report::choose_output(const Settings& settings) {
  const std::string usual = settings.text("CALI_REPORT_DEFAULT_FORMAT", "table");
  std::string path = settings.text("CALI_REPORT_FILENAME");
  const std::optional<calql::Term> own = parse_query(main_.local + ' ' + main_.cross).format;
  std::string format = format_named(settings.text("CALI_REPORT_FORMAT"));
  if (format.empty() && !own) {
    format = path.ends_with(".cali")   ? "cali"
             : path.ends_with(".json") ? (usual == "cali" ? "json-split" : "json")
                                       : usual;
  }
  format_ = own && format.empty() ? *own : parse_format(format);
  if (format_.word.text == "tree" || format_.word.text == "table") {
    if (const std::string width = settings.text("CALI_REPORT_COLUMN_WIDTH"); !width.empty())
      format_.arguments.push_back({{"column-width=" + width}});
    if (settings.flag("CALI_REPORT_PRINT_GLOBALS") == true)
      format_.arguments.push_back({{"print-globals"}});
  }

  const std::string suffix = suffix_for(format_);
  if (path.empty()) path = usual == "cali" ? unique_name() + suffix : "stdout";
  if (settings.flag("CALI_REPORT_ADD_SUFFIX") == true && !is_device(path) &&
      !path.ends_with(suffix)) {
    path += suffix;
  }
  return in_directory(settings.text("CALI_REPORT_DIRECTORY"), path);
}

std::uint64_t Report::fingerprint() const {
  return hash_bytes(main_.local + main_.cross + series_.local + series_.cross + format_.word.text +
                    (shows_summary_ ? "summary" : "") + (shows_series_ ? "series" : "") +
                    (has_spot_series_ ? "spot" : ""));
}

calql::Query Report::formatted(const std::string& text) const {
  calql::Query query = parse_query(text);
  query.format = format_;
  return query;
}

Report::Stages Report::stages_for(Stages stages, const Measurements& measurements) const {
  const Peers* peers = merges_ ? measurements.peers : nullptr;
  if (peers == nullptr && stages.is_cross_optional) stages.cross.clear();
  if (!is_recipe_ || layout_ == Layout::loops) return stages;
  if (measurements.has_workers) {
    const auto columns = [](const std::string& prefix) {
      return "select max(" + prefix + "thread.time) as \"Max time/thread\" unit sec, max(" +
             prefix + "thread.count) as Threads unit count";
    };
    stages.add(columns(""), columns("max#"));
  }
  // An average is over the ranks that have the region, which people would not guess.
  if (peers != nullptr && measurements.ranks_differ && is_for_people(format_)) {
    stages.add("", "let report.rank=1 select sum(report.rank) as \"Ranks (of " +
                       std::to_string(peers->size) + ")\"");
  }
  return stages;
}

/// A rank that fails in one step must still take the next, where others wait for it.
template <class Step>
void Report::keep_in_step(const Step& step) const try {
  step();
} catch (const std::exception& error) {
  if (!merges_) throw;
  say_once(error.what());
}

Table Report::evaluated(const std::string& query, const Table& input, Peers* peers) const {
  Table result;
  result.globals = input.globals;
  keep_in_step([&] { result = evaluate(job_, parse_query(query), input, peers); });
  return result;
}

Table Report::reduce(const Stages& stages, const Table& input, Peers* peers) const {
  if (stages.cross.empty()) return evaluated(stages.local, input, peers);
  return evaluated(stages.cross, evaluated(stages.local, input, nullptr), peers);
}

void Report::print_plain(const Stages& stages, const Table& input, Output& output,
                         Peers* peers) const {
  keep_in_step([&] {
    if (stages.cross.empty()) return print(job_, formatted(stages.local), input, output, {}, peers);
    print(job_, formatted(stages.cross), evaluated(stages.local, input, nullptr), output, {},
          peers);
  });
}

void Report::print_loops(const Measurements& measurements, Output& output, Peers* peers) const {
  const Stages summary = stages_for(main_, measurements);
  const Stages series = stages_for(series_, measurements);
  const Table& own = measurements.loops;
  if (!is_for_people(format_))
    return print_plain(shows_series_ ? series : summary, own, output, peers);
  if (shows_summary_) {
    output.write("\nLoop summary:\n------------\n\n");
    print_plain(summary, own, output, peers);
  }
  if (!shows_series_) return;
  // Aggregating each loop's part of this again changes nothing.
  const Table all = reduce(series, own, peers);
  std::vector<const Node*> names;
  for (const Record& record : all.records) add_once(names, record.shape->refs.front());
  for (const Node* name : names) {
    Table loop;
    loop.globals = all.globals;
    std::ranges::copy_if(all.records, std::back_inserter(loop.records),
                         [&](const Record& record) { return record.shape->refs.front() == name; });
    output.write("\nIteration summary (" + to_string(name->value) + "):\n-----------------\n\n");
    print(job_, formatted(series.cross.empty() ? series.local : series.cross), loop, output);
  }
}

void Report::print_spot(const Measurements& measurements, Output& output, Peers* peers) const {
  const Table regions = reduce(stages_for(main_, measurements), measurements.profile, peers);
  const Table series = has_spot_series_ ? reduce(series_, measurements.loops, peers) : Table();
  print(job_, formatted(""),
        spot_table(regions, has_spot_series_ ? &series : nullptr, enabled_options_), output);
}

void Report::write(const Measurements& measurements) {
  Peers* peers = merges_ ? measurements.peers : nullptr;
  const bool leads = peers == nullptr || peers->rank == 0;
  const auto open = [&]() -> Output& {
    if (measurements.output != nullptr) return *measurements.output;
    destination_->start_piece();
    // Totals that the next flush will include would be counted twice by whoever reads the file.
    if (!is_for_people(format_) && !measurements.is_cleared) destination_->start_provisional();
    return *destination_;
  };
  StringOutput output;
  if (measurements.trace != nullptr) {
    // It may be large, and so is written as it comes.
    Output* target = &output;
    keep_in_step([&] {
      if (leads) target = &open();
    });
    return measurements.trace->query(formatted(main_.local), *target, peers);
  }
  switch (layout_) {
    case Layout::plain:
      print_plain(stages_for(main_, measurements), measurements.profile, output, peers);
      break;
    case Layout::loops: print_loops(measurements, output, peers); break;
    case Layout::spot: print_spot(measurements, output, peers); break;
  }
  if (leads) open().write(output.text);
}

void Report::write_unmerged(const Measurements& measurements, const std::string& cause) {
  if (!unmerged_) unmerged_ = std::make_unique<Destination>(unmerged_path_, Destination::Options{});
  unmerged_->start_piece();
  if (!measurements.is_cleared) unmerged_->start_provisional();
  const calql::Query everything = parse_query("format cali");
  measurements.trace != nullptr ? measurements.trace->query(everything, *unmerged_)
                                : print(job_, everything, measurements.profile, *unmerged_);
  say_once("the ranks' results cannot be merged, since " + cause + "; this rank's are in " +
           unmerged_->name() + ", for cali-query");
}

}  // namespace caliq::recorder

#include "query/stat/description.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <set>

#include "calql/words.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hash.hpp"
#include "query/aggregate/accumulator.hpp"
#include "query/output/display.hpp"
#include "query/run_globals.hpp"
#include "query/stages/exclusive_time.hpp"
#include "query/usual_names.hpp"

namespace caliq {
namespace {

/// Left-aligned columns; a row may leave out the last ones.
std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    Buffer line;
    for (std::size_t i = 0; i < row.size(); ++i)
      append_cell(line, printable(row[i]), widths[i] + 1, Align::left);
    text.append("  ")
        .append(line.view().substr(0, line.view().find_last_not_of(' ') + 1))
        .append("\n");
  }
  return text;
}

std::string for_shell(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("./_-").contains(c);
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : printable(word))
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

/// The most telling thing that a run's records hold.
enum class Content : std::uint8_t { nothing, records, regions, events };

std::string kind(Content content, const Run& run) {
  const std::string what = content == Content::nothing             ? "no records"
                           : content == Content::events            ? "event trace"
                           : global_of(run, "spot.format.version") ? "spot profile"
                           : content == Content::regions           ? "region profile"
                                                                   : "records";
  const Value channel = global_of(run, "cali.channel");
  return channel ? what + " from the recipe " + to_string(channel) : what;
}

class Description {
 public:
  explicit Description(Catalog& catalog)
      : time_(catalog), rank_(time_.rank), paths_(catalog, is_of_path) {
    for (const std::string_view name : thread_id_names)
      thread_lookups_.emplace_back(catalog.edit().name(name));
  }

  void add(Batch& batch) {
    for (const Storage& use : batch.storage) compact_records_ += use.records;
    has_compact_ |= !batch.storage.empty();
    std::vector<Content> contents(batch.runs.size());
    for (const Segment& segment : batch.segments) {
      add(batch, segment);
      contents[segment.run] = std::max(contents[segment.run], content_of(*segment.shape));
    }
    for (std::size_t index = 0; index < contents.size(); ++index) {
      content_ = std::max(content_, contents[index]);
      if (!batch.runs[index].ends) continue;
      runs_.push_back(batch.runs[index].run);
      ++kinds_[kind(std::exchange(content_, {}), runs_.back())];
    }
  }

  std::string text(const std::string& inputs) {
    const auto globals = survey_globals(runs_);
    const auto global = [&](std::string_view name) {
      return globals.contains(name) ? to_string(globals.at(name).distinct.back()) : "";
    };
    std::vector<std::vector<std::string>> facts;
    for (const auto& [kind, runs] : kinds_) {
      facts.push_back({facts.empty() ? "Kind" : "",
                       kinds_.size() > 1 ? fill_in("{}: {} of the runs", kind, runs) : kind});
    }
    if (has_compact_) {
      facts.push_back({"Encoding", compact_records_ == records_
                                       ? "compact"
                                       : fill_in("compact, for {} records", compact_records_)});
    }
    facts.push_back({"Runs", std::to_string(runs_.size())});
    facts.push_back({"Records", std::to_string(records_)});
    const std::string world =
        !global("mpi.world.size").empty() ? global("mpi.world.size") : global("jobsize");
    if (!ranks_.empty())
      facts.push_back(
          {"Ranks", std::to_string(ranks_.size()) + (world.empty() ? "" : " of " + world)});
    if (ranks_.empty())
      facts.push_back({"Ranks", world.empty() ? "not recorded"
                                              : (runs_.size() > 1 ? "up to " : "") + world +
                                                    ", not told apart"});
    facts.push_back(
        {"Threads", threads_.empty() ? "not recorded" : std::to_string(threads_.size())});
    facts.push_back(
        {"Regions", regions_ == 0 ? "none" : fill_in("{}, up to {} deep", regions_, depth_)});
    for (const std::string& source : time_sources_)
      facts.push_back({source == *time_sources_.begin() ? "time" : "", source});

    std::vector<std::vector<std::string>> values;
    for (const auto& [name, found] : globals) {
      const auto brief = [](Value value) { return shorten(printable(to_string(value)), 60); };
      const std::vector<Value>& distinct = found.distinct;
      values.push_back(
          {std::string(name), distinct.size() == 1
                                  ? brief(distinct.front())
                                  : fill_in("{} values, from {} to {}", distinct.size(),
                                            brief(distinct.front()), brief(distinct.back()))});
    }
    return fill_in("Contents\n{}\nMetrics\n{}\nGlobals\n{}\nStart with\n  cali-query {}{}\n",
                   aligned(facts), metrics_.empty() ? "  none\n" : aligned(metric_rows()),
                   values.empty() ? "  none\n" : aligned(values), first_query(), inputs);
  }

 private:
  struct Metric {
    const Attribute* attribute = nullptr;
    std::array<std::unique_ptr<Accumulator>, 2> range{make_accumulator(StateKind::minimum),
                                                      make_accumulator(StateKind::maximum)};
  };

  void add(Batch& batch, const Segment& segment) {
    const Shape& shape = *segment.shape;
    records_ += segment.size;
    seen_regions_.of(paths_.of(shape), [&](bool, const Node& node) {
      depth_ = std::max(depth_, node.depth);
      return ++regions_ > 0;
    });
    const auto note_distinct = [&](Lookup& lookup, boost::unordered_flat_set<Cell>& seen) {
      const Column column = lookup.column(segment, batch.arena);
      for (std::size_t i = 0; column && i < segment.size; ++i) {
        if (i == 0 || column.cells[i] != column.cells[i - 1])
          seen.insert(is_text(column.type) ? hash_bytes(column[i].text()) : column.cells[i]);
      }
      return static_cast<bool>(column);
    };
    note_distinct(rank_, ranks_);
    std::ignore = std::ranges::any_of(
        thread_lookups_, [&](Lookup& lookup) { return note_distinct(lookup, threads_); });
    if (std::exchange(seen_columns_[shape.columns_id], 1) == 0) note_time(shape);
    for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
      const Attribute& attribute = *shape.columns[slot];
      if (!is_number(attribute.type) || attribute.is(property::hidden)) continue;
      Metric& metric = metrics_[attribute.rank];
      metric.attribute = &attribute;
      const Stretch all{0, segment.size, 0};
      for (const auto& end : metric.range) {
        end->resize(1);
        end->update({{Column{attribute.type, segment.columns[slot]}}}, {&all, 1});
      }
    }
  }

  void note_time(const Shape& shape) {
    std::size_t slot = 0;
    if (const TimePlan::Source* source = time_.find(shape, slot)) {
      time_sources_.insert(fill_in("exclusive seconds, {} {}",
                                   source->is_inclusive ? "derived from" : "from",
                                   source->name.text()));
    } else if (Lookup(time_.time).slot(shape) != Lookup::no_slot) {
      time_sources_.insert("stored under that name");
    }
  }

  Content content_of(const Shape& shape) {
    const auto of = [](const Attribute& attribute) {
      const std::string_view name = attribute.name.text();
      const bool is_event = name.starts_with("event.") && name.contains('#');
      return is_event                         ? Content::events
             : attribute.is(property::nested) ? Content::regions
                                              : Content::records;
    };
    const auto down = [&](Content above, const Node& node) {
      return std::max(above, of(*node.attribute));
    };
    Content content = Content::records;
    for (const Node* ref : shape.refs) content = std::max(content, contents_.of(ref, down));
    for (const Attribute* column : shape.columns) content = std::max(content, of(*column));
    return content;
  }

  [[nodiscard]] std::vector<std::vector<std::string>> metric_rows() const {
    std::vector<std::vector<std::string>> rows{{"name", "unit", "min", "max", "alias"}};
    for (const auto& [rank, metric] : metrics_) {
      const Attribute& attribute = *metric.attribute;
      rows.push_back({std::string(attribute.name.text()), std::string(unit_of(attribute)),
                      to_string(metric.range[0]->finish(0, 0)[0]),
                      to_string(metric.range[1]->finish(0, 0)[0]),
                      std::string(attribute.alias.text())});
    }
    return rows;
  }

  [[nodiscard]] std::string first_query() const {
    if (!time_sources_.empty() && regions_ > 0)
      return "-q 'select sum(time), inclusive_sum(time) format tree'";
    if (metrics_.empty() || regions_ == 0) return "-q 'limit 20 format table'";
    const std::string metric =
        calql::spell({std::string(metrics_.begin()->second.attribute->name.text())});
    return "-q " + for_shell("select count(), sum(" + metric + ") format tree");
  }

  TimePlan time_;
  Lookup rank_;
  std::vector<Lookup> thread_lookups_;
  Projection paths_;
  NodeMemo<bool> seen_regions_;
  std::vector<Run> runs_;
  std::uint64_t records_ = 0;
  std::size_t regions_ = 0;
  std::uint32_t depth_ = 0;
  boost::unordered_flat_set<Cell> ranks_;
  boost::unordered_flat_set<Cell> threads_;
  std::map<std::uint32_t, Metric> metrics_;  ///< in order of definition
  std::set<std::string> time_sources_;
  IdTable<std::uint8_t> seen_columns_;
  NodeMemo<Content> contents_;
  Content content_ = Content::nothing;        ///< of the run that has not ended yet
  std::map<std::string, std::size_t> kinds_;  ///< with their numbers of runs
  bool has_compact_ = false;
  std::uint64_t compact_records_ = 0;
};

}  // namespace

void print_description(std::vector<Input> inputs, Output& output, const ReadOptions& options) {
  constexpr std::size_t most_named = 3;
  std::string names = inputs.size() > most_named ? " FILE..." : "";
  for (std::size_t i = 0; i < inputs.size() && inputs.size() <= most_named; ++i)
    names += inputs[i].file ? "" : ' ' + for_shell(inputs[i].name);
  Catalog catalog;
  Description description(catalog);
  Visit look([&](Batch& batch) { description.add(batch); });
  ReadRequest request;
  request.all_columns = request.runs = request.definitions = true;
  read_inputs(options.job(catalog), std::move(inputs), request, look, options);
  output.write(description.text(names));
}

}  // namespace caliq

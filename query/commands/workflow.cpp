#include "query/commands/workflow.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <cmath>
#include <map>
#include <set>

#include "format/component.hpp"
#include "format/encodings.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"
#include "query/bind/calls.hpp"
#include "query/in_memory.hpp"
#include "query/pipeline.hpp"

namespace caliq {
namespace {

/// Everything that is needed of the records, for each process and region.
constexpr const char* survey = R"(
    LET workflow.region = leaf(),
        workflow.sent = first(mpi.msg.size) IF mpi.msg.dst OR mpi.coll.type,
        workflow.sends = 1 IF workflow.sent,
        workflow.ranks = first(avg.count#inclusive#sum#time.duration, jobsize, mpi.world.size)
                         IF avg#inclusive#sum#time.duration OR avg#sum#time.duration
    SELECT sum(time), sum(sum#scale#sum#time.duration.ns), max(workflow.ranks), max(time.offset.ns),
           min(tau.start.us), max(tau.end.us), sum(event.count), sum(event.total),
           sum(workflow.sent), sum(workflow.sends)
    GROUP BY file, component, starttime.sec, starttime.nsec, mpi.rank, pid,
             workflow.region, tau.group, io.region, event
    FORMAT expand)";

using Number = std::optional<double>;
using Moment = std::optional<std::int64_t>;  ///< nanoseconds since 1970

/// A row of the survey.
class Group {
 public:
  explicit Group(Record record) {
    record.for_each_entry([&](const Attribute& attribute, Value value) {
      values_.try_emplace(attribute.name.text(), value);
    });
  }

  [[nodiscard]] std::string text(std::string_view name) const {
    return values_.contains(name) ? to_string(values_.at(name)) : "";
  }

  [[nodiscard]] Number number(std::string_view name) const {
    const Value value = parse_number(text(name));
    return value && std::isfinite(value.real()) ? Number(value.real()) : std::nullopt;
  }

  [[nodiscard]] Moment nanoseconds(std::string_view name, std::int64_t per_unit) const {
    const Number units = number(name);
    if (!units || *units < 0 || *units * static_cast<double>(per_unit) > 4e18) return std::nullopt;
    return static_cast<std::int64_t>(*units) * per_unit;
  }

  [[nodiscard]] bool is_mpi() const {
    return text("workflow.region").starts_with("MPI_") ||
           ('|' + text("tau.group") + '|').contains("|MPI|");
  }

  [[nodiscard]] bool is_io() const {
    constexpr std::array prefixes{"MPI_File_", "ADIOS", "adios", "H5", "nc_", "ncmpi_"};
    const std::string region = text("workflow.region");
    return values_.contains("io.region") || text("tau.group").contains("TAU_IO") ||
           std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return region.starts_with(prefix); });
  }

  /// TAU's events for what was received, and for each peer, would count a message again.
  [[nodiscard]] bool counts_messages() const {
    const std::string event = text("event");
    return event == "Message size sent to all nodes" || event.starts_with("Message size for ");
  }

 private:
  std::map<std::string_view, Value> values_;
};

void add_to(Number& sum, Number more) {
  if (more) sum = sum.value_or(0) + *more;
}

struct Span {
  Moment start, end;

  void cover(const Span& other) {
    if (other.start) start = std::min(*other.start, start.value_or(*other.start));
    if (other.end) end = std::max(*other.end, end.value_or(*other.end));
  }
};

struct Costs {
  Span span;
  Number processes, time, mpi_time, io_time, messages, bytes;

  static std::array<Number Costs::*, 6> sums() {
    return {&Costs::processes, &Costs::time,     &Costs::mpi_time,
            &Costs::io_time,   &Costs::messages, &Costs::bytes};
  }

  /// What a part lacks, the whole lacks too.
  void include(const Costs& part) {
    const bool has_start = span.start && part.span.start;
    const bool has_end = span.end && part.span.end;
    span.cover(part.span);
    if (!has_start) span.start.reset();
    if (!has_end) span.end.reset();
    for (const auto member : Costs::sums())
      this->*member =
          this->*member && part.*member ? Number(*(this->*member) + *(part.*member)) : std::nullopt;
  }
};

/// The groups of one run.
Costs add_up(std::span<const Group> groups) {
  Costs costs;
  std::set<std::string> processes;
  Number ranks;  // of a profile that has only their means
  for (const Group& group : groups) ranks = std::max(ranks, group.number("max#workflow.ranks"));
  for (const Group& group : groups) {
    Number time = group.number("sum#time");
    if (time && ranks)
      time = group.number("sum#sum#scale#sum#time.duration.ns").value_or(*time * *ranks);
    add_to(costs.time, time);
    if (group.is_mpi()) add_to(costs.mpi_time, time);
    if (group.is_io()) add_to(costs.io_time, time);
    if (group.counts_messages()) {
      add_to(costs.messages, group.number("sum#event.count"));
      add_to(costs.bytes, group.number("sum#event.total"));
    } else if (const Number bytes = group.number("sum#workflow.sent")) {
      add_to(costs.messages, group.number("sum#workflow.sends"));
      add_to(costs.bytes, bytes);
    }

    // What a process records before MPI_Init has no rank.
    if (const std::string id = group.text("mpi.rank") + ' ' + group.text("pid"); id != " ")
      processes.insert(id);
    costs.span.cover(
        {group.nanoseconds("min#tau.start.us", 1000), group.nanoseconds("max#tau.end.us", 1000)});
    if (const Moment seconds = group.nanoseconds("starttime.sec", 1'000'000'000)) {
      const std::int64_t start =
          *seconds + group.nanoseconds("starttime.nsec", 1).value_or(0) % 1'000'000'000;
      const Moment offset = group.nanoseconds("max#time.offset.ns", 1);
      costs.span.cover({start, offset ? Moment(start + *offset) : std::nullopt});
    }
  }
  costs.processes = ranks.value_or(std::max(1.0, static_cast<double>(processes.size())));
  return costs;
}

/// Numbered files in a folder of the workflow are that folder's ranks or steps.
std::string component_of(const Group& group, std::span<const std::string> paths) {
  std::string name = group.text("component");
  const std::string file = group.text("file");
  const std::string_view folder = folder_of(file);
  const std::string_view stem = without_data_suffix(file_name_of(file));
  const bool is_numbered_file = stem == name && stem != file_name_of(file) &&
                                name.find_first_of("0123456789") != std::string::npos;
  const bool is_in_subfolder = std::ranges::any_of(paths, [&](const std::string& path) {
    return folder.size() > path.size() + 1 && folder.starts_with(path);
  });
  return is_numbered_file && is_in_subfolder ? default_component(folder) : name;
}

using Components = std::vector<std::pair<std::string, Costs>>;

/// In the order of their starts, as far as those are known.
Components find_components(const Table& surveyed, std::span<const std::string> paths) {
  std::map<std::string, std::map<std::string, std::vector<Group>>> runs;
  for (const Record record : surveyed.records) {
    const Group group(record);
    const std::string run = group.text("file") + '\0' + group.text("starttime.sec") + '.' +
                            group.text("starttime.nsec");
    runs[component_of(group, paths)][run].push_back(group);
  }
  Components components;
  for (const auto& [name, its_runs] : runs) {
    Costs costs;
    bool lacks_end = false;
    for (const auto& [run, groups] : its_runs) {
      const Costs part = add_up(groups);
      costs.span.cover(part.span);
      lacks_end |= !part.span.end;
      for (const auto member : Costs::sums()) add_to(costs.*member, part.*member);
    }
    if (lacks_end) costs.span.end.reset();
    components.emplace_back(name, costs);
  }
  std::ranges::stable_sort(components, [](const auto& a, const auto& b) {
    return a.second.span.start &&
           (!b.second.span.start || a.second.span.start < b.second.span.start);
  });
  return components;
}

Table make_table(Catalog& catalog, Components components) {
  Table table;
  if (components.empty()) return table;
  const std::int64_t origin = components.front().second.span.start.value_or(0);
  Costs whole = components.front().second;
  for (const auto& [name, costs] : std::span(components).subspan(1)) whole.include(costs);
  components.emplace_back("(workflow)", whole);

  Catalog::Editor editor = catalog.edit();
  for (const auto& [name, costs] : components) {
    std::vector<const Attribute*> columns;
    std::vector<Cell> cells;
    const auto add = [&](std::string_view column, Value value) {
      // Defined even if no row has it, so that the columns keep their order and a query may name
      // it.
      const Attribute& attribute =
          editor.attribute({column, value ? value.type : Type::real, property::as_value});
      if (!value) return;
      columns.push_back(&attribute);
      cells.push_back(value.cell);
    };
    const auto text = [&](const std::string& content) {
      return Value{Type::string, editor.name(content).cell};
    };
    const auto real = [](Number number) { return number ? Value::of(*number) : Value(); };
    const auto whole_number = [](Number number) {
      return number ? Value::of(static_cast<std::uint64_t>(std::clamp(*number + 0.5, 0.0, 1e19)))
                    : Value();
    };
    const auto seconds = [](Moment from, Moment to) {
      return from && to ? Value::of(static_cast<double>(*to - *from) / 1e9) : Value();
    };
    const auto [start, end] = costs.span;
    add("component", text(name));
    add("processes", whole_number(costs.processes));
    add("started", start
                       ? text(fill_in("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(*start / 1'000'000'000)))
                       : Value());
    add("start", seconds(origin, start));
    add("end", seconds(origin, end));
    add("wall", seconds(start, end));
    add("time", real(costs.time));
    add("mpi.time", real(costs.mpi_time));
    add("io.time", real(costs.io_time));
    add("messages", whole_number(costs.messages));
    add("bytes", whole_number(costs.bytes));
    table.add(editor.shape({}, columns), cells);
  }
  return table;
}

}  // namespace

void summarize_workflow(const calql::Query& query, std::span<const std::string> paths,
                        std::vector<Input> inputs, Output& output, const QueryOptions& options) {
  calql::Query for_rows = query;
  calql::Query for_records = parse_query(survey);
  for_records.lets.insert(for_records.lets.begin(), query.lets.begin(), query.lets.end());
  for_rows.lets.clear();
  for_records.where.swap(for_rows.where);
  for_records.under.swap(for_rows.under);
  if (!for_rows.format && format_for_suffix(options.output_path) == nullptr)
    for_rows.format = parse_query("FORMAT table(column-width=0)").format;

  Catalog catalog;
  const Job job = options.read.job(catalog);
  Plan plan = bind(for_records, catalog, {});
  // Each kind of input lacks most of what the survey asks for, but the user's names are checked.
  Catalog scratch;
  const std::vector<Expectation> optional = bind(parse_query(survey), scratch, {}).expectations;
  std::erase_if(plan.expectations, [&](const Expectation& expectation) {
    return std::ranges::any_of(
        optional, [&](const Expectation& each) { return each.name == expectation.name; });
  });
  Table surveyed;
  Visit keep([&](Batch& batch) { surveyed.add(batch, catalog); });
  Pipeline(job, plan, keep).run([&](Stage& first) {
    read_inputs(job, std::move(inputs), plan.request, first, options.read);
  });

  // A catalog of its own, where the inputs' names do not decide the order of the columns.
  Catalog names;
  print(options.read.job(names), for_rows, make_table(names, find_components(surveyed, paths)),
        output, options.output_path);
}

}  // namespace caliq

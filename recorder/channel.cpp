#include "recorder/channel.hpp"

#include "calql/diagnostics.hpp"
#include "query/bind/scope.hpp"
#include "recorder/adiak/import.hpp"
#include "recorder/config/cookbook.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/roster.hpp"

namespace caliq::recorder {
namespace {

bool has(const std::vector<std::string>& services, const char* name) {
  return contains(services, std::string(name));
}

std::vector<std::string> services_of(const Settings& settings) {
  // The second row is for what every channel does anyway, or does by a setting alone.
  const std::vector<std::string> known = split(
      "aggregate event loop_monitor recorder report trace "
      "adiak_import allocstats env loop_statistics papi pthread sysalloc timer timestamp",
      " ");
  std::vector<std::string> services;
  for (const std::string& name : split(settings.text("CALI_SERVICES_ENABLE"), ",:")) {
    if (name.starts_with('-')) {
      std::erase(services, name.substr(1));
    } else if (contains(known, name)) {
      services.push_back(name);
    } else {
      say_once("the service " + name + " is not supported, and the others run" +
               calql::suggestion(name, {known.begin(), known.end()}));
    }
  }
  return services;
}

Filter filter_of(const Settings& settings, bool follows_annotations) {
  const auto patterns = [&](const std::string& name) {
    try {
      return Patterns(settings.text(name));
    } catch (const Error& error) {
      throw Error(name, error.what());
    }
  };
  const std::string level = settings.text("CALI_EVENT_REGION_LEVEL", "0");
  if (level != "phase" && (level.size() != 1 || level[0] < '0' || level[0] > '7'))
    throw Error("a level is 0 to 7 or phase, not " + level);
  return {follows_annotations,
          level == "phase" ? 4 : static_cast<unsigned>(level[0] - '0'),
          split(settings.text("CALI_EVENT_TRIGGER"), ",:"),
          patterns("CALI_EVENT_INCLUDE_REGIONS"),
          patterns("CALI_EVENT_EXCLUDE_REGIONS"),
          patterns("CALI_EVENT_INCLUDE_BRANCHES"),
          settings.flag("CALI_EVENT_MAIN_THREAD_ONLY") == true};
}

TraceColumns trace_columns_of(const Settings& settings) {
  const std::string unit = settings.text("CALI_TIMER_UNIT");
  const std::map<std::string, double> units{
      {"", 0}, {"sec", 1}, {"msec", 1e3}, {"usec", 1e6}, {"nsec", 1e9}};
  if (!units.contains(unit))
    throw Error("CALI_TIMER_UNIT", "expected sec, msec, usec or nsec, and found " + unit);
  return {settings.flag("CALI_EVENT_ENABLE_SNAPSHOT_INFO").value_or(true),
          settings.flag("CALI_TIMER_INCLUSIVE_DURATION") == true, units.at(unit)};
}

LoopSampling loop_sampling_of(const Settings& settings) {
  const auto iterations =
      static_cast<std::uint64_t>(settings.number("CALI_LOOP_MONITOR_ITERATION_INTERVAL", 0));
  const double seconds =
      settings.number("CALI_LOOP_MONITOR_TIME_INTERVAL", iterations > 0 ? 0 : 0.5);
  return {iterations, static_cast<Nanoseconds>(seconds * 1e9),
          split(settings.text("CALI_LOOP_MONITOR_TARGET_LOOPS"), ","),
          static_cast<std::uint64_t>(settings.number("CALI_LOOP_MONITOR_MAX_BLOCKS", 20))};
}

/// So that CALI_CONFIG_PROFILE=runtime-report is the recipe of that name.
void add_recipe(Settings& settings) {
  const std::string recipe = settings.text("CALI_CHANNEL_RECIPE");
  if (recipe.empty()) return;
  if (!settings.text("CALI_REPORT_CONFIG").empty())
    settings.values.emplace("CALI_REPORT_IS_RECIPE", "false");
  settings.values.emplace("CALI_CHANNEL_FLUSH_ON_EXIT", "true");
  for (const Order& order : Cookbook().read(recipe)) settings.fall_back_on(order.settings);
}

/// The caller's counters are read, so that they cover the time up to now.
void read_own_meters() {
  if (current_thread != nullptr) current_thread->mark(no_channel);
}

}  // namespace

Channel::Channel(std::uint64_t id, const std::string& name, Settings settings) {
  add_recipe(settings);
  const std::vector<std::string> services = services_of(settings);
  filter_ = filter_of(settings, has(services, "event") || has(services, "loop_monitor"));
  at_exit_ = settings.text("CALI_CHANNEL_FLUSH_ON_EXIT") == "unless-flushed"
                 ? AtExit::flush_unless_flushed
             : settings.flag("CALI_CHANNEL_FLUSH_ON_EXIT").value_or(true) ? AtExit::flush
                                                                          : AtExit::nothing;
  want_adiak_categories(settings.text("CALI_ADIAK_IMPORT_CATEGORIES", "2,3"));
  import_from_adiak();
  globals_.emplace_back("cali.channel", registry().text(name));
  for (const auto& [key, value] : settings.values) {
    if (key.starts_with(Settings::global_prefix))
      globals_.emplace_back(key.substr(Settings::global_prefix.size()), registry().text(value));
  }

  MeterMask meters = settings.flag("CALI_ALLOCSTATS_RECORD_HIGHWATERMARK") == true
                         ? MeterMask{1} << memory_meter
                         : 0;
  std::vector<std::string> counters;
  for (const std::string& event : split(settings.text("CALI_PAPI_COUNTERS"), "+,")) {
    const unsigned meter = counter_meter(event);
    meters |= MeterMask{1} << meter;
    add_once(counters, meter_name(meter));
  }
  const TraceColumns columns = trace_columns_of(settings);
  if (has(services, "loop_monitor"))
    loops_ = std::make_unique<LoopSeries>(filter_, loop_sampling_of(settings));
  make_outputs(settings, services, counters);

  if (trace_file_)
    trace_ = std::make_unique<Trace>(filter_, first_channel + id, columns, *trace_file_);
  if (has(services, "aggregate")) {
    const std::string keys = settings.text("CALI_AGGREGATE_KEY");
    const auto needs_all = [](const Report& report) { return report.needs().all_context; };
    const bool keeps_all = reports_.empty()
                               ? keys != "path"
                               : std::any_of(reports_.begin(), reports_.end(), needs_all);
    profile_ = std::make_unique<Profile>(filter_, first_channel + id, needed_names_ + ',' + keys,
                                         keeps_all);
  }
  for (Collector* collector :
       std::initializer_list<Collector*>{profile_.get(), trace_.get(), loops_.get()}) {
    if (collector != nullptr) collectors_.emplace_back(collector)->meters = meters;
  }
}

void Channel::make_outputs(const Settings& settings, const std::vector<std::string>& services,
                           const std::vector<std::string>& counters) {
  const bool traces = has(services, "trace") && !loops_;
  const bool reads_trace = traces && !has(services, "aggregate");
  if (has(services, "report")) reports_.emplace_back(settings, counters, reads_trace);

  const std::string format = format_named(settings.text("CALI_RECORDER_FORMAT"));
  const std::string name = settings.text("CALI_RECORDER_FILENAME");
  const std::string directory = settings.text("CALI_RECORDER_DIRECTORY");
  const bool is_encoding =
      format == "compact" || format == "cali" || (format.empty() && !name.ends_with(".json"));
  if (has(services, "recorder") && traces && is_encoding && (reports_.empty() || !reads_trace)) {
    // Binary data has no place among the program's own output.
    const bool is_text = format == "cali" || (format.empty() && is_standard_stream(name));
    trace_file_ = std::make_unique<TraceFile>(
        in_directory(directory, name.empty() ? unique_name() + ".cali" : name), is_text, globals_);
  } else if (has(services, "recorder")) {
    // The same as a report without a query.
    const Settings all_records{
        {{"CALI_REPORT_FILENAME", name},
         {"CALI_REPORT_DIRECTORY", directory},
         {"CALI_REPORT_FORMAT", name.ends_with(".json") && format.empty() ? "json" : format},
         {"CALI_REPORT_DEFAULT_FORMAT", "cali"}}};
    reports_.emplace_back(all_records, counters, reads_trace);
  }
  if (reads_trace && !trace_file_)
    trace_file_ = std::make_unique<TraceFile>(std::nullopt, false, globals_);
  for (const Report& report : reports_) needed_names_ += ',' + report.needs().names;
}

void Channel::set_active(bool is_active) {
  if (std::exchange(is_active_, is_active) == is_active) return;
  read_own_meters();
  for (Collector* collector : collectors_)
    is_active ? roster().activate(*collector) : roster().deactivate(*collector);
  if (is_active) (current_thread != nullptr ? *current_thread : roster().join()).synchronise();
}

Measurements Channel::gather(bool clears, const std::string& names) {
  read_own_meters();
  import_from_adiak();
  for (Collector* collector : collectors_) roster().gather(*collector, clears);
  Measurements measurements;
  measurements.is_cleared = clears;
  if (loops_) measurements.loops = loops_->table();
  if (profile_) {
    measurements.profile = to_table(profile_->rows(), names);
    measurements.has_workers = profile_->has_workers();
  } else if (loops_) {
    measurements.profile.records = measurements.loops.records;
  } else if (trace_file_ && trace_file_->is_temporary()) {
    measurements.trace = trace_file_.get();
  }
  measurements.profile.globals = measurements.loops.globals = registry().globals(globals_);
  return measurements;
}

void Channel::flush(bool clears) {
  has_flushed_ = true;
  const Measurements measurements = gather(clears, needed_names_);
  if (trace_file_ && !trace_file_->is_temporary()) trace_file_->end(false);
  for (Report& report : reports_) report.write(measurements);
  if (clears && trace_file_) trace_file_->clear();
}

void Channel::clear() {
  gather(true, "");
  if (trace_file_) trace_file_->clear();
}

void Channel::query(const std::string& text, bool clears, Output& output) {
  const calql::Query query = parse_report_query(text);
  if (!profile_ && !loops_ && !(trace_file_ && trace_file_->is_temporary()))
    throw Error(
        "a channel can be queried only if it aggregates, or traces without the recorder service");
  const Measurements measurements = gather(clears, needs_of(query).names);
  measurements.trace != nullptr
      ? measurements.trace->query(query, output)
      : print({registry().catalog, 1, say_once}, query, measurements.profile, output);
  if (clears && trace_file_) trace_file_->clear();
}

const Rows& Channel::rows() {
  if (!profile_) throw Error("only a channel that aggregates has times by region");
  roster().gather(*profile_, false);
  return profile_->rows();
}

std::size_t Channel::stop() {
  read_own_meters();
  is_active_ = false;
  std::size_t open = 0;
  for (Collector* collector : collectors_) open = std::max(open, roster().remove(*collector));
  return open;
}

void Channel::finish(Ending ending) {
  // A child that never annotated, such as one whose exec failed, leaves nothing behind.
  const auto has_had_tracks = [](const Collector* collector) { return collector->has_had_tracks; };
  if (is_inherited_ && std::none_of(collectors_.begin(), collectors_.end(), has_had_tracks)) return;
  import_from_adiak();
  if (trace_file_ && !trace_file_->is_temporary()) trace_file_->end(true);
  const bool repeats =
      ending == Ending::signal || (ending == Ending::exit && at_exit_ == AtExit::flush);
  if (at_exit_ == AtExit::nothing || (has_flushed_ && !repeats) || reports_.empty()) return;
  const Measurements measurements = gather(false, needed_names_);
  for (Report& report : reports_) report.write(measurements);
}

void Channel::restart_in_child() {
  is_inherited_ = true;
  has_flushed_ = false;
  for (Collector* collector : collectors_) {
    collector->clear();
    collector->has_had_tracks = false;
  }
  if (trace_file_) trace_file_->restart_in_child();
  for (Report& report : reports_) report.restart_in_child();
}

}  // namespace caliq::recorder

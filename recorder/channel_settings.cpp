#include "recorder/channel_settings.hpp"

#include <algorithm>

#include "calql/diagnostics.hpp"
#include "recorder/config/built_in.hpp"
#include "recorder/config/cookbook.hpp"
#include "recorder/core/guest.hpp"

namespace caliq::recorder {

bool has(const std::vector<std::string>& services, const char* name) {
  return std::ranges::contains(services, name);
}

std::vector<std::string> services_of(const Settings& settings) {
  // The second row is for what every channel does anyway, or does by a setting alone.
  const std::vector<std::string> known = split(
      "aggregate event loop_monitor mpi mpireport recorder report trace "
      "adiak_import allocstats env loop_statistics papi pthread sysalloc timer timestamp",
      " ");
  std::vector<std::string> services;
  for (const std::string& name : split(settings.text("CALI_SERVICES_ENABLE"), ",:")) {
    if (name.starts_with('-')) {
      std::erase(services, name.substr(1));
    } else if (std::ranges::contains(known, name)) {
      services.push_back(name);
    } else {
      say_for_all_ranks("the service " + name + " is not supported, and the others run" +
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

MpiCalls mpi_calls_of(const Settings& settings) {
  MpiCalls calls{
      false, split(settings.text("CALI_MPI_WHITELIST"), ",:"),
      split(settings.text("CALI_MPI_BLACKLIST") + ',' + settings.text("CALI_MPI_EXCLUDE"), ",:"),
      settings.flag("CALI_MPI_MSG_TRACING") == true};
  calls.is_any = !calls.included.empty() || !calls.excluded.empty();
  if (has(calls.excluded, "trivial"))
    calls.excluded.insert(calls.excluded.end(), trivial_mpi_calls.begin(), trivial_mpi_calls.end());
  if (has(calls.included, "all")) calls.included.clear();
  return calls;
}

Settings merged_report_of(Settings settings) {
  const std::string query = settings.text("CALI_MPIREPORT_CONFIG");
  const std::string local = settings.text("CALI_MPIREPORT_LOCAL_CONFIG");
  settings.values["CALI_REPORT_MERGE"] = "true";
  settings.values["CALI_REPORT_CONFIG"] = local.empty() ? query : local;
  settings.values["CALI_REPORT_CROSS_CONFIG"] = local.empty() ? "" : query;
  for (const std::string name : {"FILENAME", "APPEND"}) {
    if (const std::string value = settings.text("CALI_MPIREPORT_" + name); !value.empty())
      settings.values["CALI_REPORT_" + name] = value;
  }
  return settings;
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

void add_recipe(Settings& settings) {
  const std::string recipe = settings.text("CALI_CHANNEL_RECIPE");
  if (recipe.empty()) return;
  if (!settings.text("CALI_REPORT_CONFIG").empty())
    settings.values.emplace("CALI_REPORT_IS_RECIPE", "false");
  settings.values.emplace("CALI_CHANNEL_FLUSH_ON_EXIT", "true");
  for (const Order& order : Cookbook().read(recipe)) settings.fall_back_on(order.settings);
}

}  // namespace caliq::recorder

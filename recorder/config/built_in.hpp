#pragma once

// The recipes, options and profiles that caliq comes with. They are data in the forms that users
// write their own in; doc/configuration.md describes those, and each setting.

#include <array>
#include <string>
#include <string_view>

namespace caliq::recorder {

// clang-format off

/// Two recipes take these, under different names.
inline std::string loop_options(const std::string& prefix) {
  return R"json(
    { "name": ")json" + prefix + R"json(iteration_interval", "type": "int",
      "description": "Measure every N iterations",
      "config": { "CALI_LOOP_MONITOR_ITERATION_INTERVAL": "{}" } },
    { "name": ")json" + prefix + R"json(time_interval", "type": "double",
      "description": "Measure every so many seconds; 0.5 by default",
      "config": { "CALI_LOOP_MONITOR_TIME_INTERVAL": "{}" } },
    { "name": ")json" + prefix + R"json(target_loops", "type": "string",
      "description": "Measure these loops",
      "config": { "CALI_LOOP_MONITOR_TARGET_LOOPS": "{}" } },
    { "name": "timeseries.maxrows", "type": "int",
      "description": "At most N blocks a loop; 20 by default, 0 for no limit",
      "config": { "CALI_LOOP_MONITOR_MAX_BLOCKS": "{}" } })json";
}

inline std::string built_in_recipes() {
  return R"json([
{ "name": "runtime-report",
  "description": "Print the time of each region",
  "categories": ["output", "report", "metric", "meter", "event", "region", "treeformatter"],
  "services": ["aggregate", "event", "report"],
  "config": {
    "CALI_REPORT_MERGE": "true",
    "CALI_REPORT_FILENAME": "stderr",
    "CALI_REPORT_DEFAULT_FORMAT": "tree",
    "CALI_REPORT_CONFIG": "where path group by path select
      sum(report.t) as \"Time (E)\", inclusive_sum(report.t) as \"Time (I)\",
      percent_total(report.t) as \"Time % (E)\",
      inclusive_percent_total(report.t) as \"Time % (I)\"",
    "CALI_REPORT_MPI_CONFIG": "group by path select
      min(inclusive#report.t) as \"Min time/rank\", avg(inclusive#report.t) as \"Avg time/rank\",
      max(inclusive#report.t) as \"Max time/rank\",
      inclusive_percent_total(report.t) as \"Time %\"" },
  "options": [
    { "name": "calc.inclusive", "description": "No effect: inclusive times are always shown" },
    { "name": "time.exclusive", "description": "Add exclusive times to a report across ranks",
      "query": { "cross": "select min(sum#report.t) as \"Min time/rank (E)\",
        avg(sum#report.t) as \"Avg time/rank (E)\", max(sum#report.t) as \"Max time/rank (E)\",
        percent_total(sum#report.t) as \"Time % (E)\"" } },
    { "name": "order_by_time", "description": "Put the longest of sibling regions first",
      "query": { "local": "order by \"Time (I)\" desc",
                 "cross": "order by \"Time %\" desc" } } ] },

{ "name": "mpi-report",
  "description": "Print the calls and time of each MPI function",
  "categories": ["output", "report", "event", "mpi"],
  "services": ["aggregate", "event", "mpi", "report"],
  "config": {
    "CALI_REPORT_MERGE": "true",
    "CALI_EVENT_TRIGGER": "mpi.function",
    "CALI_MPI_BLACKLIST": "trivial",
    "CALI_REPORT_CONFIG": "group by mpi.function select sum(sum#region.count), sum(report.t)",
    "CALI_REPORT_CROSS_CONFIG": "group by mpi.function select mpi.function as Function,
      min(sum#sum#region.count) as \"Count (min)\", max(sum#sum#region.count) as \"Count (max)\",
      min(sum#report.t) as \"Time (min)\", max(sum#report.t) as \"Time (max)\",
      avg(sum#report.t) as \"Time (avg)\", percent_total(sum#report.t) as \"Time %\"
      order by \"Time %\" desc" } },

{ "name": "loop-report",
  "description": "Print the speed of each outermost loop, in all and over time",
  "categories": ["output", "report", "meter"],
  "services": ["event", "loop_monitor", "report"],
  "config": {
    "CALI_REPORT_MERGE": "true",
    "CALI_REPORT_LAYOUT": "loops",
    "CALI_REPORT_CONFIG": "let rate=ratio(loop.iterations,time.duration.ns,1e9) group by loop
      select loop as Loop, sum(loop.iterations) as Iterations,
      scale(time.duration.ns,1e-9) as \"Time (s)\",
      min(rate) as \"Iter/s (min)\", max(rate) as \"Iter/s (max)\",
      ratio(loop.iterations,time.duration.ns,1e9) as \"Iter/s (avg)\"",
    "CALI_SERIES_CONFIG": "group by loop,block order by block
      select block as Block, sum(loop.iterations) as Iterations,
      scale(time.duration.ns,1e-9) as \"Time (s)\",
      ratio(loop.iterations,time.duration.ns,1e9) as \"Iter/s\"",
    "CALI_REPORT_MPI_CONFIG": "group by loop select loop as Loop,
      max(sum#loop.iterations) as Iterations, max(scale#time.duration.ns) as \"Time (s)\",
      min(min#rate) as \"Iter/s (min)\", max(max#rate) as \"Iter/s (max)\",
      avg(ratio#loop.iterations/time.duration.ns) as \"Iter/s (avg)\"",
    "CALI_SERIES_MPI_CONFIG": "group by loop,block order by block select block as Block,
      max(sum#loop.iterations) as Iterations, max(scale#time.duration.ns) as \"Time (s)\",
      avg(ratio#loop.iterations/time.duration.ns) as \"Iter/s\"" },
  "options": [
    { "name": "summary", "description": "Print each loop's totals; on by default",
      "config": { "CALI_REPORT_SUMMARY": "{}" } },
    { "name": "timeseries", "description": "Print blocks of iterations; on by default",
      "config": { "CALI_REPORT_SERIES": "{}" } },
    )json" + loop_options("") + R"json( ] },

{ "name": "event-trace",
  "description": "Record each begin, set and end",
  "categories": ["output", "meter", "event", "mpi"],
  "services": ["event", "recorder", "trace"],
  "options": [
    { "name": "time.inclusive", "description": "Give each end the time since its begin",
      "config": { "CALI_TIMER_INCLUSIVE_DURATION": "true" } },
    { "name": "trace.mpi", "description": "Record MPI calls too", "services": ["mpi"],
      "config": { "CALI_MPI_BLACKLIST": "trivial" } },
    { "name": "trace.mpi.messages", "description": "And a record for each message",
      "inherit": "trace.mpi", "config": { "CALI_MPI_MSG_TRACING": "true" } },
    { "name": "event.timestamps", "description": "No effect: each record has time.offset.ns" } ] },

{ "name": "runtime-profile", "alias": ["hatchet-region-profile"],
  "description": "Write the time of each region, for Hatchet",
  "categories": ["output", "report", "metric", "meter", "event", "region"],
  "services": ["aggregate", "event", "report"],
  "defaults": { "node.order": "true" },
  "config": {
    "CALI_REPORT_MERGE": "true",
    "CALI_REPORT_FILENAME": "region_profile",
    "CALI_REPORT_ADD_SUFFIX": "true",
    "CALI_REPORT_DEFAULT_FORMAT": "cali",
    "CALI_REPORT_CONFIG": "group by path,mpi.rank
      select *, sum(sum#time.duration) as time unit sec" },
  "options": [
    { "name": "time.inclusive", "description": "Add the inclusive time",
      "query": { "local":
        "select inclusive_scale(sum#time.duration.ns,1e-9) as \"time (inc)\" unit sec" } },
    { "name": "use.mpi", "description": "The same as aggregate_across_ranks",
      "config": { "CALI_REPORT_MERGE": "{}" } } ] },

{ "name": "spot",
  "description": "Write the time of each region and the run's globals, for Thicket and Spot",
  "categories": ["output", "report", "metric", "meter", "event", "region"],
  "services": ["aggregate", "event", "report"],
  "defaults": { "node.order": "true", "region.count": "true", "time.exclusive": "true" },
  "config": {
    "CALI_REPORT_MERGE": "true",
    "CALI_REPORT_LAYOUT": "spot",
    "CALI_REPORT_DEFAULT_FORMAT": "cali",
    "CALI_REPORT_CONFIG": "group by path select inclusive_sum(sum#time.duration)",
    "CALI_REPORT_CROSS_CONFIG": "group by path select *,
      min(inclusive#sum#time.duration) as \"Min time/rank\" unit sec,
      max(inclusive#sum#time.duration) as \"Max time/rank\" unit sec,
      avg(inclusive#sum#time.duration) as \"Avg time/rank\" unit sec,
      sum(inclusive#sum#time.duration) as \"Total time\" unit sec",
    "CALI_SERIES_CONFIG": "group by loop,block select sum(loop.iterations),
      scale(time.duration.ns,1e-9), ratio(loop.iterations,time.duration.ns,1e9)",
    "CALI_SERIES_CROSS_CONFIG": "group by loop,block select
      max(sum#loop.iterations) as Iterations unit iterations,
      max(scale#time.duration.ns) as \"Time (s)\" unit sec,
      avg(ratio#loop.iterations/time.duration.ns) as \"Iter/s\" unit iter/s" },
  "options": [
    { "name": "time.exclusive", "description": "Add the exclusive time; on by default",
      "query": {
        "local": "select scale(sum#time.duration.ns,1e-9)",
        "cross": "select min(scale#sum#time.duration.ns) as \"Min time/rank (exc)\" unit sec,
          max(scale#sum#time.duration.ns) as \"Max time/rank (exc)\" unit sec,
          avg(scale#sum#time.duration.ns) as \"Avg time/rank (exc)\" unit sec,
          sum(scale#sum#time.duration.ns) as \"Total time (exc)\" unit sec" } },
    { "name": "time.variance", "description": "Add the variance of the time over ranks",
      "query": { "cross":
        "select variance(inclusive#sum#time.duration) as \"Variance time/rank\"" } },
    { "name": "timeseries", "description": "Add blocks of loop iterations",
      "services": ["loop_monitor"] },
    )json" + loop_options("timeseries.") + "] } ]";
}
// clang-format on

inline constexpr std::string_view built_in_options = R"json([
{ "name": "output", "type": "string", "category": "output",
  "description": "stdout, stderr or a file; %pid%, %hostname% and %attribute% are filled in",
  "config": { "CALI_REPORT_FILENAME": "{}", "CALI_RECORDER_FILENAME": "{}" } },
{ "name": "outdir", "type": "string", "category": "output",
  "description": "The directory for the output",
  "config": { "CALI_REPORT_DIRECTORY": "{}", "CALI_RECORDER_DIRECTORY": "{}" } },
{ "name": "output.format", "type": "string", "category": "output",
  "description": "cali (text), compact, or any other formatter of CalQL",
  "config": { "CALI_REPORT_FORMAT": "{}", "CALI_RECORDER_FORMAT": "{}" } },
{ "name": "query", "type": "string", "category": "output",
  "description": "A CalQL query to run in place of the recipe's",
  "services": ["report", "-recorder"], "config": { "CALI_REPORT_CUSTOM_CONFIG": "{}" } },
{ "name": "adiak.import_categories", "type": "string", "category": "output",
  "description": "The categories of Adiak's values that become globals; 2,3 by default",
  "config": { "CALI_ADIAK_IMPORT_CATEGORIES": "{}" } },
{ "name": "output.append", "category": "report",
  "description": "true keeps an earlier run's output; false keeps only the last flush",
  "config": { "CALI_REPORT_APPEND": "{}" } },
{ "name": "aggregate_across_ranks", "category": "report",
  "description": "One result for all MPI ranks; on by default",
  "config": { "CALI_REPORT_MERGE": "{}" } },
{ "name": "local_query", "type": "string", "category": "report",
  "description": "CalQL clauses to add to the recipe's query", "query": { "local": "{}" } },
{ "name": "cross_query", "type": "string", "category": "report",
  "description": "CalQL clauses to add to the query across ranks", "query": { "cross": "{}" } },

{ "name": "level", "type": "string", "category": "event",
  "description": "Measure only regions of at least this level: 0 to 7, or phase",
  "config": { "CALI_EVENT_REGION_LEVEL": "{}" } },
{ "name": "include_regions", "type": "string", "category": "event",
  "description": "Measure only these regions: names, startswith(...) or regex(...)",
  "config": { "CALI_EVENT_INCLUDE_REGIONS": "{}" } },
{ "name": "exclude_regions", "type": "string", "category": "event",
  "description": "Do not measure these regions",
  "config": { "CALI_EVENT_EXCLUDE_REGIONS": "{}" } },
{ "name": "include_branches", "type": "string", "category": "event",
  "description": "Measure only these regions and all inside them",
  "config": { "CALI_EVENT_INCLUDE_BRANCHES": "{}" } },
{ "name": "main_thread_only", "category": "event", "description": "Leave out other threads",
  "config": { "CALI_EVENT_MAIN_THREAD_ONLY": "true" } },

{ "name": "region.count", "category": "metric", "description": "Add the number of visits",
  "query": {
    "local": "let rc.count=first(sum#region.count,region.count)
      select sum(rc.count) as Calls unit count",
    "cross": "select min(sum#rc.count) as \"Calls/rank (min)\" unit count,
      avg(sum#rc.count) as \"Calls/rank (avg)\" unit count,
      max(sum#rc.count) as \"Calls/rank (max)\" unit count,
      sum(sum#rc.count) as \"Calls (total)\" unit count" } },
{ "name": "region.stats", "category": "metric",
  "description": "Add the shortest, mean and longest visit",
  "query": {
    "local": "select sum(sum#region.count) as Visits unit count,
      min(min#time.inclusive.duration.ns) as \"Nsec/visit (min)\" unit nsec,
      avg(avg#time.inclusive.duration.ns) as \"Nsec/visit (avg)\" unit nsec,
      max(max#time.inclusive.duration.ns) as \"Nsec/visit (max)\" unit nsec",
    "cross": "select sum(sum#sum#region.count) as Visits unit count,
      min(min#min#time.inclusive.duration.ns) as \"Nsec/visit (min)\" unit nsec,
      avg(avg#avg#time.inclusive.duration.ns) as \"Nsec/visit (avg)\" unit nsec,
      max(max#max#time.inclusive.duration.ns) as \"Nsec/visit (max)\" unit nsec" } },
{ "name": "loop.stats", "category": "metric",
  "description": "Add each loop's iterations, and the shortest, mean and longest",
  "query": {
    "local": "let ls.min=scale(min#iter.duration.ns,1e-9), ls.avg=scale(avg#iter.duration.ns,1e-9),
      ls.max=scale(max#iter.duration.ns,1e-9)
      select max(max#iter.count) as Iterations unit count,
      min(ls.min) as \"Time/iter (min)\" unit sec, avg(ls.avg) as \"Time/iter (avg)\" unit sec,
      max(ls.max) as \"Time/iter (max)\" unit sec",
    "cross": "select max(max#max#iter.count) as Iterations unit count,
      min(min#ls.min) as \"Time/iter (min)\" unit sec,
      avg(avg#ls.avg) as \"Time/iter (avg)\" unit sec,
      max(max#ls.max) as \"Time/iter (max)\" unit sec" } },
{ "name": "node.order", "category": "metric",
  "description": "Add the order in which regions first appeared",
  "query": { "local": "select min(aggregate.slot) as \"Node order\"",
             "cross": "select min(min#aggregate.slot) as \"Node order\"" } },

{ "name": "profile.mpi", "category": "region", "description": "Make each MPI call a region",
  "services": ["mpi"],
  "config": { "CALI_MPI_BLACKLIST": "trivial" } },
{ "name": "mpi.include", "type": "string", "category": "mpi",
  "description": "Measure only these MPI calls", "config": { "CALI_MPI_WHITELIST": "{}" } },
{ "name": "mpi.exclude", "type": "string", "category": "mpi",
  "description": "Do not measure these MPI calls", "config": { "CALI_MPI_EXCLUDE": "{}" } },
{ "name": "mpi.message.size", "category": "metric", "inherit": "profile.mpi",
  "description": "Add the smallest, mean and largest message of each MPI call",
  "config": { "CALI_MPI_MSG_TRACING": "true" },
  "query": {
    "local": "let mms.min=first(min#mpi.msg.size), mms.avg=first(avg#mpi.msg.size),
      mms.max=first(max#mpi.msg.size)
      select min(mms.min) as \"Msg size (min)\" unit Byte,
      avg(mms.avg) as \"Msg size (avg)\" unit Byte, max(mms.max) as \"Msg size (max)\" unit Byte",
    "cross": "select min(min#mms.min) as \"Msg size (min)\" unit Byte,
      avg(avg#mms.avg) as \"Msg size (avg)\" unit Byte,
      max(max#mms.max) as \"Msg size (max)\" unit Byte" } },
{ "name": "mpi.message.count", "category": "metric", "inherit": "profile.mpi",
  "description": "Add the messages and collective operations of each MPI call",
  "config": { "CALI_MPI_MSG_TRACING": "true" },
  "query": {
    "local": "let mmc.send=first(sum#mpi.send.count), mmc.recv=first(sum#mpi.recv.count),
      mmc.coll=first(sum#mpi.coll.count)
      select sum(mmc.send) as \"Msgs sent\" unit count, sum(mmc.recv) as \"Msgs recvd\" unit count,
      sum(mmc.coll) as Collectives unit count",
    "cross": "select avg(sum#mmc.send) as \"Msgs sent (avg)\" unit count,
      max(sum#mmc.send) as \"Msgs sent (max)\" unit count,
      avg(sum#mmc.recv) as \"Msgs recvd (avg)\" unit count,
      max(sum#mmc.recv) as \"Msgs recvd (max)\" unit count,
      max(sum#mmc.coll) as \"Collectives (max)\" unit count" } },

{ "name": "papi.counters", "type": "string", "category": "meter",
  "description": "PAPI events to count, joined by +", "config": { "CALI_PAPI_COUNTERS": "{}" } },
{ "name": "mem.highwatermark", "category": "meter",
  "description": "Add the most resident memory that the process had in each region",
  "config": { "CALI_ALLOCSTATS_RECORD_HIGHWATERMARK": "true" },
  "query": {
    "local": "let mhwm.bytes=first(max#alloc.region.highwatermark,alloc.region.highwatermark),
      mhwm=scale(mhwm.bytes,1e-6) select max(mhwm) as \"Mem HWM MB\" unit MB",
    "cross": "select max(max#mhwm) as \"Mem HWM MB\" unit MB" } },

{ "name": "max_column_width", "type": "int", "category": "treeformatter",
  "description": "Shorten wider columns; 0 for no limit",
  "config": { "CALI_REPORT_COLUMN_WIDTH": "{}" } },
{ "name": "print.metadata", "category": "treeformatter", "description": "Print the globals first",
  "config": { "CALI_REPORT_PRINT_GLOBALS": "true" } },
{ "name": "order_as_visited", "category": "treeformatter",
  "description": "No effect: regions are in the order of their first visits" }
])json";

/// Recipes and options that Caliper has and caliq lacks. One that ends in a dot is a prefix.
inline constexpr std::string_view lacking_names =
    "cuda-activity-profile cuda-activity-report hatchet-sample-profile nvprof nvtx "
    "openmp-report rocm-activity-profile rocm-activity-report roctx sample-profile sample-report "
    "callpath-sample-report alloc. async_events comm.stats cuda. io. mem. openmp. "
    "papi.topdown. perf. profile. rocm. sample. sampling source. timeseries.metrics topdown. "
    "topdown-counters. trace. umpire.";

/// What the word `trivial` stands for among the MPI calls to leave out.
inline constexpr std::array trivial_mpi_calls{"MPI_Comm_rank", "MPI_Comm_size", "MPI_Wtick",
                                              "MPI_Wtime"};

inline constexpr std::string_view built_in_profiles = R"(
# [event-trace]
CALI_SERVICES_ENABLE=event,recorder,trace
# [serial-trace]
CALI_SERVICES_ENABLE=event,recorder,trace
CALI_TIMER_INCLUSIVE_DURATION=true
CALI_TIMER_UNIT=usec
# [thread-trace]
CALI_SERVICES_ENABLE=event,recorder,trace
CALI_TIMER_INCLUSIVE_DURATION=true
CALI_TIMER_UNIT=usec
# [runtime-report]
CALI_CHANNEL_RECIPE=runtime-report
# [mpi-runtime-report]
CALI_CHANNEL_RECIPE=runtime-report(profile.mpi)
# [mpi-msg-trace]
CALI_SERVICES_ENABLE=event,mpi,recorder,trace
CALI_MPI_BLACKLIST=trivial
CALI_MPI_MSG_TRACING=true
CALI_RECORDER_FILENAME=%mpi.rank%.cali
# [flat-function-profile]
CALI_SERVICES_ENABLE=aggregate,event,report
CALI_REPORT_CONFIG=let function=leaf() where function group by function select function, sum(sum#time.duration) as time order by time desc
)";

}  // namespace caliq::recorder

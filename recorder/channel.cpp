#include "recorder/channel.hpp"

#include <algorithm>

#include "format/support/hash.hpp"
#include "format/support/lists.hpp"
#include "query/lookup.hpp"
#include "recorder/adiak/import.hpp"
#include "recorder/channel_settings.hpp"
#include "recorder/config/cookbook.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/roster.hpp"

namespace caliq::recorder {
namespace {

/// Equal for equal sets of paths, in any process.
std::uint64_t hash_of_paths(const Rows& rows) {
  NodeMemo<std::uint64_t> hashes;
  std::uint64_t all = 0;
  for (const auto& [where, row] : rows) {
    all += hashes.of(where.first, [](std::uint64_t above, const Node& node) {
      return mix(hash_bytes(to_string(node.value)), above);
    });
  }
  return all;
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
  if (has(services, "mpi")) filter_.mpi_calls = mpi_calls_of(settings);
  world.catch_up();
  measure_mpi_calls();
  at_exit_ = settings.text("CALI_CHANNEL_FLUSH_ON_EXIT") == "unless-flushed"
                 ? AtExit::flush_unless_flushed
             : settings.flag("CALI_CHANNEL_FLUSH_ON_EXIT").value_or(true) ? AtExit::flush
                                                                          : AtExit::nothing;
  want_adiak_categories(settings.text("CALI_ADIAK_IMPORT_CATEGORIES", "2,3"));
  import_from_adiak();
  if (has(services, "mpireport") && at_exit_ == AtExit::nothing &&
      settings.flag("CALI_MPIREPORT_WRITE_ON_FINALIZE").value_or(true))
    at_exit_ = AtExit::flush;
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
  make_outputs(name, settings, services, counters);

  if (trace_file_)
    trace_ = std::make_unique<Trace>(filter_, first_channel + id, columns, *trace_file_);
  if (has(services, "aggregate")) {
    const std::string keys = settings.text("CALI_AGGREGATE_KEY");
    const auto needs_all = [](const Report& report) { return report.needs().all_context; };
    const bool keeps_all =
        reports_.empty() ? keys != "path" : std::ranges::any_of(reports_, needs_all);
    const bool keeps_events =
        keys.empty() && columns.events && (reports_.empty() || has(services, "recorder"));
    const auto keeps = !keeps_all     ? Profile::Keeps::mentioned
                       : keeps_events ? Profile::Keeps::context_and_events
                                      : Profile::Keeps::context;
    profile_ =
        std::make_unique<Profile>(filter_, first_channel + id, needed_names_ + ',' + keys, keeps);
  }
  for (Collector* collector :
       std::initializer_list<Collector*>{profile_.get(), trace_.get(), loops_.get()}) {
    if (collector != nullptr) collectors_.emplace_back(collector)->meters = meters;
  }
}

void Channel::make_outputs(const std::string& channel, const Settings& settings,
                           const std::vector<std::string>& services,
                           const std::vector<std::string>& counters) {
  const bool traces = has(services, "trace") && !loops_;
  const bool reads_trace = traces && !has(services, "aggregate");
  if (has(services, "report")) reports_.emplace_back(channel, settings, counters, reads_trace);
  if (has(services, "mpireport"))
    reports_.emplace_back(channel, merged_report_of(settings), counters, reads_trace);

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
    reports_.emplace_back(channel, all_records, counters, reads_trace);
  }
  if (reads_trace && !trace_file_)
    trace_file_ = std::make_unique<TraceFile>(std::nullopt, false, globals_);
  for (const Report& report : reports_) needed_names_ += ',' + report.needs().names;
}

void Channel::measure_mpi_calls() const {
  if (!filter_.mpi_calls.is_any) return;
  if (World::Library* library = world.library) return library->measure(filter_.mpi_calls);
  if (world.has_begun())
    say_once(std::string("MPI calls cannot be measured, since ") + world.why_ended);
}

void Channel::set_active(bool is_active) {
  if (std::exchange(is_active_, is_active) == is_active) return;
  read_own_meters();
  for (Collector* collector : collectors_)
    is_active ? roster().activate(*collector) : roster().deactivate(*collector);
  if (is_active) (current_thread != nullptr ? *current_thread : roster().join()).synchronise();
}

Measurements Channel::gather(bool clears, const std::string& names,
                             const std::function<Peers*()>& meet) {
  read_own_meters();
  import_from_adiak();
  for (Collector* collector : collectors_) roster().gather(*collector, clears);
  // Only now, so that the wait for the others is in no region.
  Peers* peers = meet && merges() ? meet() : nullptr;
  Measurements measurements;
  measurements.is_cleared = clears;
  if (loops_) measurements.loops = loops_->table(peers);
  if (profile_) {
    measurements.profile = to_table(profile_->rows(), names);
    measurements.has_workers = profile_->has_workers();
  } else if (loops_) {
    measurements.profile.records = measurements.loops.records;
  } else if (trace_file_ && trace_file_->is_temporary()) {
    measurements.trace = trace_file_.get();
  }
  measurements.profile.globals = measurements.loops.globals = registry().globals(globals_);
  if (peers == nullptr) return measurements;

  measurements.peers = peers;
  measurements.ranks_differ = !peers->agree(profile_ ? hash_of_paths(profile_->rows()) : 0);
  measurements.has_workers = peers->unite(measurements.has_workers ? 1 : 0) != 0;
  return measurements;
}

bool Channel::merges() const {
  return world.has_begun() && std::ranges::any_of(reports_, std::mem_fn(&Report::merges));
}

bool Channel::awaits_finalize() const {
  return merges() && world.phase == World::Phase::running && at_exit_ != AtExit::nothing &&
         (!has_flushed_ || at_exit_ == AtExit::flush);
}

/// Null if they cannot talk. One rank alone always can.
Peers* Channel::meet_all_ranks() const {
  if (world.size > 1 && world.phase != World::Phase::running) return nullptr;
  std::uint64_t purpose = hash_seed;
  for (const Report& report : reports_) {
    if (report.merges()) purpose = mix(purpose, report.fingerprint());
  }
  return world.library.load()->meet(purpose);
}

/// Time in the regions that were open at MPI_Finalize is not worth a file for each rank.
bool Channel::has_late_regions(const Measurements& measurements) const {
  const auto is_late = [&](const Rows::value_type& entry) {
    const Node* open = merged_inside_;
    while (open != nullptr && open != entry.first.first) open = open->parent;
    return open != entry.first.first;
  };
  return !measurements.loops.records.empty() ||
         (profile_ && std::any_of(profile_->rows().begin(), profile_->rows().end(), is_late));
}

/// `obstacle` is why the ranks have not met, if they have not.
void Channel::write_reports(const Measurements& measurements, const char* obstacle) {
  if (was_merged_ && !has_late_regions(measurements)) return;
  if (was_merged_) obstacle = "some regions began after MPI_Finalize";
  for (Report& report : reports_) {
    const bool is_stranded = report.merges() && merges() && measurements.peers == nullptr;
    attempt([&] {
      is_stranded ? report.write_unmerged(measurements, obstacle) : report.write(measurements);
    });
  }
}

void Channel::merge_at_finalize() {
  if (world.size == 1) return;
  const auto for_each_profiler = [&](const auto& act) {
    for (Collector* collector : collectors_) {
      if (collector != trace_.get()) act(*collector);
    }
  };
  read_own_meters();
  for_each_profiler([](Collector& collector) { roster().remove(collector); });
  const Measurements measurements = gather(true, needed_names_, [&] { return meet_all_ranks(); });
  write_reports(measurements, world.why_ended);
  was_merged_ = true;
  merged_inside_ = current_thread != nullptr ? current_thread->top()->own_node() : nullptr;
  if (is_active_) for_each_profiler([](Collector& collector) { roster().activate(collector); });
}

void Channel::flush(bool clears, const void* communicator, Output* output) {
  has_flushed_ = true;
  std::unique_ptr<Peers> group;
  Measurements measurements = gather(clears, needed_names_, [&] {
    if (communicator == nullptr || world.phase != World::Phase::running) return meet_all_ranks();
    return (group = world.library.load()->meet_in(communicator)).get();
  });
  measurements.output = output;
  if (trace_file_ && !trace_file_->is_temporary()) trace_file_->end(false);
  write_reports(measurements, world.why_ended);
  if (clears && trace_file_) trace_file_->clear();
}

void Channel::flush_trace() {
  if (!trace_ || trace_file_->is_temporary()) return;
  roster().gather(*trace_, false);
  trace_file_->end(false);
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
  if (is_inherited_ && std::ranges::none_of(collectors_, has_had_tracks)) return;
  import_from_adiak();
  if (trace_file_ && !trace_file_->is_temporary()) trace_file_->end(true);
  const bool repeats =
      ending == Ending::signal || (ending == Ending::exit && at_exit_ == AtExit::flush);
  if (at_exit_ == AtExit::nothing || (has_flushed_ && !repeats) || reports_.empty()) return;
  const char* obstacle = world.phase == World::Phase::ended ? world.why_ended
                         : ending == Ending::signal         ? "the job was terminated"
                                                            : "MPI_Finalize was not called";
  const auto alone = [&] { return world.size == 1 ? meet_all_ranks() : nullptr; };
  write_reports(gather(false, needed_names_, alone), obstacle);
}

void Channel::restart_in_child() {
  is_inherited_ = true;
  has_flushed_ = was_merged_ = false;
  for (Collector* collector : collectors_) {
    collector->clear();
    collector->has_had_tracks = false;
  }
  if (trace_file_) trace_file_->restart_in_child();
  for (Report& report : reports_) report.restart_in_child();
}

}  // namespace caliq::recorder

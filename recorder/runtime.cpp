#include "recorder/runtime.hpp"

#include <map>
#include <set>

#include "recorder/channel.hpp"
#include "recorder/config/cookbook.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/roster.hpp"
#include "recorder/core/termination.hpp"
#include "recorder/output/claimed_file.hpp"

namespace caliq::recorder {
namespace {

struct State {
  Defaults defaults;
  std::map<std::uint64_t, std::unique_ptr<Channel>> channels;
  std::uint64_t next_id = 0;
  std::set<std::uint64_t> deleted;     ///< but kept for MPI_Finalize
  std::uint64_t default_channels = 0;  ///< they have the first ids
  bool has_finished = false;

  // Held across a fork.
  std::optional<Catalog::Editor> catalog;
  MeterMask paused_meters = 0;
};

/// Taken first of all.
constinit std::mutex state_mutex;
constinit std::atomic<bool> is_started = false;

class StateLock {
  Uninterrupted uninterrupted_;
  std::lock_guard<std::mutex> lock_{state_mutex};
};

/// Never destroyed, since annotations may come at any time.
State& state() {
  static State& instance = *new State;
  return instance;
}

void finish(Channel::Ending ending) {
  if (!is_started) return;
  guarded([&] {
    const StateLock lock;
    state().has_finished = true;
    const auto channels = std::exchange(state().channels, {});
    std::size_t open = 0;
    for (const auto& entry : channels)
      attempt([&] { open = std::max(open, entry.second->stop()); });
    registry().count("caliq.unclosed", open);
    for (const auto& entry : channels) attempt([&] { entry.second->finish(ending); });
  });
}

/// Later than the program's own atexit functions and static destructors, which may annotate.
[[gnu::destructor]] void finish_at_exit() {
  finish(Channel::Ending::exit);
  end_if_terminating();
}

/// The child gets every lock in a known state. Counters are closed, since it would share them.
void before_fork() {
  const Uninterrupted uninterrupted;
  guarded([] {
    if (current_thread != nullptr) current_thread->mark(no_channel);
  });
  is_inside = true;
  state_mutex.lock();
  roster().lock_for_fork();
  if (current_thread != nullptr) {
    state().paused_meters = current_thread->meters.selected();
    current_thread->meters.select(0);
  }
  registry().mutex.lock();
  state().catalog.emplace(registry().catalog.edit());
  ClaimedFile::list_mutex().lock();
  message_mutex().lock();
}

void after_fork(bool is_child) {
  const Uninterrupted uninterrupted;
  message_mutex().unlock();
  if (is_child) ClaimedFile::disown_all();
  ClaimedFile::list_mutex().unlock();
  state().catalog.reset();
  registry().mutex.unlock();
  if (is_child) {
    roster().restart_in_child();
    for (const auto& entry : state().channels) entry.second->restart_in_child();
  } else if (current_thread != nullptr) {
    attempt([] { current_thread->meters.select(state().paused_meters); });
  }
  roster().unlock_after_fork();
  state_mutex.unlock();
  is_inside = false;
}

std::uint64_t add_channel(const std::string& name, const Settings& settings, bool is_active) try {
  if (state().has_finished) throw Error("the program is ending");
  const std::uint64_t id = state().next_id++;
  Channel& channel =
      *state().channels.emplace(id, std::make_unique<Channel>(id, name, settings)).first->second;
  channel.set_active(is_active);
  finish_on_termination([] { finish(Channel::Ending::signal); });
  return id;
} catch (const Error& error) {
  throw Error(name + " does not run", error.what());
}

void add_default_channels() {
  const Defaults& defaults = state().defaults;
  const Settings settings =
      complete(defaults.overrides, defaults.reads_environment, defaults.presets);
  if (!settings.text("CALI_SERVICES_ENABLE", settings.text("CALI_CHANNEL_RECIPE")).empty())
    attempt([&] { add_channel("default", settings, true); });
  if (settings.text("CALI_CONFIG").empty()) return;
  try {
    Cookbook cookbook;
    for (Order& order : cookbook.read(settings.text("CALI_CONFIG"))) {
      order.settings.values["CALI_CHANNEL_FLUSH_ON_EXIT"] = "true";
      attempt([&] { add_channel(order.name, order.settings, true); });
    }
    for (const std::string& note : cookbook.notes) say_for_all_ranks(note);
  } catch (const Error& error) {
    throw Error("CALI_CONFIG", error.what());
  }
}

}  // namespace

bool change_defaults(const std::function<void(Defaults&)>& change) {
  const StateLock lock;
  if (!is_started) change(state().defaults);
  return !is_started;
}

void start() {
  if (is_started) return;
  const StateLock lock;
  if (is_started) return;
  roster();
  pthread_atfork(before_fork, [] { after_fork(false); }, [] { after_fork(true); });
  publish_rank();
  attempt(add_default_channels);
  state().default_channels = state().next_id;
  is_started = true;
}

void finish_early() {
  finish(Channel::Ending::exit);
}

void finish_before_abort() {
  // Programs abort from the handler of a crash too, where a lock may be held for good.
  if (is_started) limit_time_to_finish();
  finish(Channel::Ending::signal);
}

bool has_started() {
  return is_started;
}

Thread& join_thread() {
  start();
  return current_thread != nullptr ? *current_thread : roster().join();
}

std::uint64_t create_channel(const std::string& name, const Settings& settings, bool is_active) {
  start();
  const StateLock lock;
  return add_channel(name, settings, is_active);
}

void delete_channel(std::uint64_t id) {
  const StateLock lock;
  const auto found = state().channels.find(id);
  if (found == state().channels.end() || state().deleted.contains(id)) return;
  found->second->stop();
  // This may be one rank on its way out after an error, which must not wait for the others.
  if (found->second->awaits_finalize() && world.size > 1) return void(state().deleted.insert(id));
  state().channels.extract(found).mapped()->finish(Channel::Ending::deleted);
}

void with_channel(std::uint64_t id, const std::function<void(Channel&)>& use) {
  const StateLock lock;
  world.catch_up();
  const auto found = state().channels.find(id);
  if (found != state().channels.end() && !state().deleted.contains(id)) use(*found->second);
}

void flush_default_channels(bool clears) {
  start();
  const StateLock lock;
  for (const auto& entry : state().channels) {
    if (entry.first >= state().default_channels) break;
    // Programs call this on any rank, at any time.
    Channel& channel = *entry.second;
    attempt([&] { channel.awaits_finalize() ? channel.flush_trace() : channel.flush(clears); });
  }
}

void merge_ranks() {
  start();
  const StateLock lock;
  for (const auto& entry : state().channels) {
    if (entry.second->awaits_finalize()) attempt([&] { entry.second->merge_at_finalize(); });
  }
  if (world.phase == World::Phase::running) world.library.load()->part();
  world.phase = World::Phase::ended;
}

void notice_mpi() {
  const StateLock lock;
  const bool was_absent = world.phase == World::Phase::absent;
  if (world.look_again != nullptr) world.look_again();
  world.catch_up();
  if (!was_absent) return;
  // Ranks that cannot talk can still keep their files apart.
  if (world.phase == World::Phase::absent) ask_launcher();
  publish_rank();
  for (const auto& entry : state().channels) entry.second->measure_mpi_calls();
}

}  // namespace caliq::recorder

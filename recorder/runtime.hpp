#pragma once

// The life of the recorder in a process: its start, its channels, fork and exit. All of this must
// run `guarded`.

#include <functional>

#include "recorder/config/settings.hpp"
#include "recorder/core/thread.hpp"

namespace caliq::recorder {

class Channel;

/// What the program says about the default channel, before the start.
struct Defaults {
  Settings presets;
  Settings overrides;
  bool reads_environment = true;
};

/// False if it is too late.
bool change_defaults(const std::function<void(Defaults&)>& change);

/// Starts the channels that the environment asks for, the first time.
void start();
bool has_started();

/// Ends every channel, as the end of the program does.
void finish_early();

/// The same for MPI_Abort, after which no destructor runs.
void finish_before_abort();

Thread& join_thread();

inline Thread& this_thread() {
  return current_thread != nullptr ? *current_thread : join_thread();
}

/// Throws an Error that names the channel.
std::uint64_t create_channel(const std::string& name, const Settings& settings, bool is_active);
void delete_channel(std::uint64_t id);

/// Nothing happens if there is no such channel. No other thread uses any channel meanwhile.
void with_channel(std::uint64_t id, const std::function<void(Channel&)>& use);

void flush_default_channels(bool clears);

/// On every rank, at the start of MPI_Finalize: writes the reports that are still owed.
void merge_ranks();

/// The program says that it uses MPI, which it may have loaded after the recorder.
void notice_mpi();

}  // namespace caliq::recorder

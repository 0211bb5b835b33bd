#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/support/buffer.hpp"
#include "format/support/spool.hpp"
#include "query/output/formatter.hpp"

namespace caliq {

/// The events of a timeline, kept until the start of every run is known, and then written as
/// trace-event JSON. All but the last few wait in a temporary file.
class Timeline {
 public:
  enum class Phase : char { slice = 'X', counter = 'C', marker = 'i', begin = 'b', end = 'e' };

  /// What many events have in common: all but their times.
  using Kind = std::uint32_t;

  /// Who a thread of the current run is. What the records do not say is empty.
  struct Identity {
    std::string rank, pid, process_name, component, tid, thread_name;
  };

  /// A new thread, numbered from 0.
  std::uint32_t add_thread(const Identity& identity);
  Kind add_kind(std::uint32_t thread, Phase phase, std::string_view name);

  /// `time` is in nanoseconds since the run's start. `value` is a slice's duration, the bits of a
  /// counter's double, or the id that a begin shares with its end.
  void add(Kind kind, std::int64_t time, std::int64_t value) {
    if (events_.size() == spool_events) flush();
    events_.push_back({time, value, kind});
  }

  void end_run(const Run& run);
  void write(const FormatContext& context, Record globals);

  [[nodiscard]] bool empty() const { return kinds_.empty(); }

 private:
  static constexpr std::size_t spool_events = 1 << 14;

  struct Event {
    std::int64_t time;
    std::int64_t value;
    std::uint64_t kind;
  };

  struct Common {
    std::string text;  ///< the event's line, up to its time
    Phase phase;
    std::size_t run;
  };

  struct Process {
    Identity identity;
    std::size_t run;
  };

  struct Thread {
    std::size_t process;
    std::string name;
    bool is_first;
  };

  void flush();
  void print(std::span<const Event> events, Buffer& out) const;
  [[nodiscard]] std::optional<std::int64_t> align_runs(const Warn& warn);
  [[nodiscard]] std::string names() const;

  std::vector<Event> events_;
  Spool<Event> spool_;
  std::vector<Common> kinds_;
  std::vector<Process> processes_;
  std::map<std::pair<std::string, std::string>, std::size_t> processes_of_run_;
  std::vector<Thread> threads_;
  std::vector<Run> runs_;  ///< those that have threads
  std::vector<std::int64_t> shifts_;
};

}  // namespace caliq

#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/imported_run.hpp"
#include "format/support/intern_table.hpp"
#include "format/trace_event/event_sorter.hpp"

namespace caliq::trace_event {

/// An event's members as the file spells them.
struct Fields {
  std::string phase, name, category, pid, tid, ts, dur, id;
  bool has_global_id = false;   ///< one that processes share
  std::vector<Metadatum> args;  ///< those that are not lists or objects
};

/// Pairs of strings, numbered in the order in which they come.
class PairTable {
 public:
  std::uint32_t intern(std::string_view first, std::string_view second);
  const std::pair<std::string, std::string>& operator[](std::uint32_t id) const {
    return pairs_[id];
  }

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
  InternTable<std::uint32_t> index_;
};

/// A begin, an end or a complete event, but for its times.
struct Step {
  char phase = 0;
  std::uint32_t label = 0;
  std::uint32_t track = 0;
};

/// The content of one file. It takes events in the file's order and pairs each end with its begin.
class Trace {
 public:
  explicit Trace(std::size_t events_in_memory) : events(events_in_memory) {}

  /// Throws an Error without a location. Gives the step, if the event was one.
  std::optional<Step> add(const Fields& fields);
  void add(Step step, std::int64_t time, std::int64_t duration);

  /// Ends what is open, and sorts.
  void finish();

  /// Whether complete events are written as they end, rather than as they begin.
  [[nodiscard]] bool has_children_first() const { return votes_for_children_first_ >= 0; }

  /// Throws an Error without a location past the limit.
  void add_metadatum(Metadatum item);

  EventSorter events;
  PairTable labels;  ///< name and category; for a counter, its series and the event's name
  PairTable tracks;  ///< pid and tid
  std::vector<Metadatum> metadata;
  std::map<std::string, std::vector<Metadatum>> process_details;  ///< by pid
  std::map<std::uint32_t, std::string> thread_names;              ///< by track
  std::int64_t first_time = std::numeric_limits<std::int64_t>::max();
  std::vector<std::string> warnings;

 private:
  struct Thread {
    std::vector<Event> open;
    Event last_complete = {};
  };

  /// Events of one sort that are amiss.
  struct Oddity {
    std::uint64_t count = 0;
    std::uint32_t first_label = 0;

    void note(std::uint32_t label) {
      if (count++ == 0) first_label = label;
    }
  };

  void add_complete(Thread& thread, const Event& event);
  void add_end(Thread& thread, const Event& end);
  void add_counters(const Fields& fields, Event event);
  void add_async(const Fields& fields, Event event);
  void add_details(const Fields& fields);
  [[nodiscard]] std::size_t depth_named(const std::vector<Event>& open, const Event& end) const;
  void close(std::vector<Event>& open, std::int64_t time);
  void keep(const Event& event);

  IdTable<Thread> threads_;
  std::uint32_t thread_count_ = 0;
  std::map<std::string, std::vector<Event>> open_async_;
  std::vector<Event> without_duration_;
  std::uint32_t position_ = 0;
  std::int64_t last_time_ = std::numeric_limits<std::int64_t>::min();
  std::int64_t votes_for_children_first_ = 0;
  Oddity stray_ends_, unended_, without_start_, unknown_;
};

}  // namespace caliq::trace_event

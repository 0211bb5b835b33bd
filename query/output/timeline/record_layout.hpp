#pragma once

#include <string>
#include <vector>

#include "query/fields.hpp"

namespace caliq {

/// Where a record has a value: in one of its columns, in its nodes, or nowhere.
struct ValuePlace {
  std::size_t slot = Lookup::no_slot;
  Value constant = {};

  explicit operator bool() const { return slot != Lookup::no_slot || constant; }
  [[nodiscard]] Value in(Record record) const {
    return slot != Lookup::no_slot ? record.value(slot) : constant;
  }
  [[nodiscard]] std::string text_in(Record record) const {
    return *this ? to_string(in(record)) : "";
  }
};

/// A place that holds a time.
struct ClockPlace : ValuePlace {
  std::int64_t nanoseconds_per_unit = 1;

  /// Within 0 and 2^61, so that sums of a few do not overflow.
  [[nodiscard]] std::int64_t nanoseconds_in(Record record) const;
};

/// What the records of one shape mean for a timeline.
struct RecordLayout {
  explicit RecordLayout(const std::vector<Field>& fields);

  enum class Role : std::uint8_t {
    snapshot,  ///< the time since the thread's last record was spent under this path
    visit,     ///< a whole visit of a region, at its end
    point,     ///< counters or a marker, which say nothing of the time before
    async,     ///< a span that is no thread's time, at its end
    activity,  ///< work on a GPU, from its start
  };

  struct Counter {
    std::size_t slot;
    Name name;
  };

  Role role = Role::snapshot;
  ClockPlace time;
  ClockPlace duration;
  ValuePlace name;  ///< of what begins, ends or is marked

  std::string_view attribute;  ///< that begins or ends, if any
  bool begins = false;
  bool is_outside_path = false;  ///< that attribute is not nested, like a loop's iteration
  std::vector<Counter> counters;
  ValuePlace rank, pid, tid, process_name, thread_name, component;

 private:
  void find_role(const std::vector<Field>& fields);
};

}  // namespace caliq

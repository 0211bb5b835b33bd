#pragma once

#include <algorithm>
#include <vector>

#include "query/output/value_place.hpp"

namespace caliq {

/// A place that holds a time.
struct ClockPlace : ValuePlace {
  std::int64_t nanoseconds_per_unit = 1;

  /// Within 0 and 2^61, so that sums of a few do not overflow.
  [[nodiscard]] std::int64_t nanoseconds_in(Record record) const {
    constexpr std::int64_t most = std::int64_t{1} << 61;
    const Value value = in(record);
    if (value.type != Type::real)
      return static_cast<std::int64_t>(
          std::clamp<__int128_t>(value.integer() * nanoseconds_per_unit, 0, most));
    const double nanoseconds = value.real() * static_cast<double>(nanoseconds_per_unit);
    return nanoseconds > 0 ? static_cast<std::int64_t>(std::min(nanoseconds + 0.5, 0x1p61)) : 0;
  }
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

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <map>
#include <string>

#include "query/in_memory.hpp"
#include "recorder/core/clock.hpp"
#include "recorder/core/event.hpp"
#include "recorder/core/message.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {

template <class Number>
struct Spread {
  std::uint64_t count = 0;
  Number sum = 0;
  Number min = std::numeric_limits<Number>::max();
  Number max = std::numeric_limits<Number>::lowest();

  void add(Number value) { add({1, value, value, value}); }
  void add(const Spread& other) {
    count += other.count;
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
};

struct MessageTotals {
  Spread<std::uint64_t> sizes;
  std::uint64_t sends = 0;
  std::uint64_t receives = 0;
  std::uint64_t collectives = 0;

  void add(const Message& message) {
    if (message.has_size()) sizes.add(message.bytes);
    sends += message.kind == Message::Kind::sent ? 1 : 0;
    receives += message.kind == Message::Kind::received ? 1 : 0;
    collectives += message.is_collective() ? 1 : 0;
  }
  void add(const MessageTotals& other);
};

/// The event that ends a stretch; without a key, any that has no `event.` attribute.
struct Trigger {
  Op op = Op::mark;
  const Key* key = nullptr;
  Cell value = 0;

  auto operator<=>(const Trigger&) const = default;
};

struct TriggeredStretches {
  Spread<Nanoseconds> stretches;    ///< its sum may have time that no event ends
  Spread<Nanoseconds> visits = {};  ///< of what the events end
  Nanoseconds first_seen = std::numeric_limits<Nanoseconds>::max();

  void add(const TriggeredStretches& other) {
    stretches.add(other.stretches);
    visits.add(other.visits);
    first_seen = std::min(first_seen, other.first_seen);
  }
};

/// What was measured on one path, with one set of the values that profiles are split by.
struct Row {
  Spread<Nanoseconds> stretches;  ///< between one event and the next
  Spread<Nanoseconds> visits;
  Spread<Nanoseconds> iterations;
  std::uint64_t most_iterations = 0;  ///< in one run of a loop
  Nanoseconds first_seen = std::numeric_limits<Nanoseconds>::max();

  Nanoseconds inclusive = 0;  ///< with the regions below it on the same thread
  Nanoseconds most_inclusive = 0;
  std::uint64_t threads = 0;

  MessageTotals messages;
  std::vector<std::pair<unsigned, Spread<std::uint64_t>>> meters;
  /// A long double holds any 64-bit integer.
  std::vector<std::pair<const Key*, Spread<long double>>> metrics;
  /// In place of `stretches` and `visits`, if the profile is split by events.
  std::map<Trigger, TriggeredStretches> by_trigger;

  void add(const Row& other);
};

/// The entry for `key` in one of a row's lists.
template <class Id, class Item>
Item& entry_for(std::vector<std::pair<Id, Item>>& list, Id id) {
  for (auto& entry : list) {
    if (entry.first == id) return entry.second;
  }
  return list.emplace_back(id, Item()).second;
}

/// Rows by their path and their chain of other values.
using Rows = boost::unordered_flat_map<std::pair<const Node*, const Node*>, Row>;

/// A record for each row, in order of first appearance, with the names that Caliper's aggregation
/// gives; or for each of its triggers. Some columns are added only if `queries` has their names.
Table to_table(const Rows& rows, std::string_view queries);

/// Builds the records of a table, one column at a time.
class RecordBuilder {
 public:
  explicit RecordBuilder(Table& table) : table_(table) {}

  void put(const std::string& name, Value value, std::uint32_t properties = property::aggregatable);

  /// `mpi.rank`, if the process is one.
  void put_rank();

  /// Null references are left out.
  void finish(std::vector<const Node*> refs);

 private:
  Table& table_;
  std::vector<const Attribute*> columns_;
  std::vector<Cell> cells_;
};

}  // namespace caliq::recorder

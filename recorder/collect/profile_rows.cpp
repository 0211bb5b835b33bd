#include "recorder/collect/profile_rows.hpp"

#include <algorithm>

#include "recorder/collect/event_attribute.hpp"
#include "recorder/core/world.hpp"
#include "recorder/meters/meters.hpp"

namespace caliq::recorder {
namespace {

Value seconds(Nanoseconds time) {
  return Value::of(static_cast<double>(time) / 1e9);
}

/// In the attribute's own type, where it fits.
Value value_of(long double number, Type type) {
  if (type == Type::int64 && std::abs(number) < 0x1p63L)
    return Value::of(static_cast<std::int64_t>(number));
  if (type == Type::uint64 && number < 0x1p64L)
    return Value::of(static_cast<std::uint64_t>(number));
  return Value::of(static_cast<double>(number));
}

template <class Number>
void put_spread(RecordBuilder& record, const std::string& name, const Spread<Number>& spread,
                Type type = Type::uint64) {
  if (spread.count == 0) return;
  const Value sum = value_of(spread.sum, type);
  record.put("min#" + name, value_of(spread.min, type));
  record.put("max#" + name, value_of(spread.max, type));
  record.put("sum#" + name, sum);
  record.put("avg#" + name, Value::of(sum.real() / static_cast<double>(spread.count)));
  // With these, avg(x) and Caliper's idiom avg(avg#x) are both weighted over threads.
  for (const std::string& operand : {name, "avg#" + name}) {
    record.put("avg.sum#" + operand, sum, property::hidden);
    record.put("avg.count#" + operand, Value::of(spread.count), property::hidden);
  }
}

void put_messages(RecordBuilder& record, const MessageTotals& totals) {
  if (totals.sizes.count == 0 && totals.collectives == 0) return;
  const MessageKeys& keys = MessageKeys::get();
  put_spread(record, keys.size.name, totals.sizes, keys.size.type());
  for (const auto& [key, count] :
       {std::pair(&keys.sends, totals.sends), std::pair(&keys.receives, totals.receives),
        std::pair(&keys.collectives, totals.collectives)})
    put_spread(record, key->name, Spread<std::uint64_t>{count, count, 1, 1}, key->type());
}

/// The event's attribute, under the other values.
const Node* with_trigger(const Node* values, const Trigger& trigger) {
  if (trigger.key == nullptr) return values;
  Catalog::Editor editor = registry().catalog.edit();
  return editor.node(values, event_attribute(editor, trigger.op, *trigger.key),
                     {trigger.key->type(), trigger.value});
}

/// In order of first appearance. What is not split, such as meters, goes with the region's end.
std::vector<std::pair<Trigger, Row>> split_by_trigger(const Row& whole) {
  std::vector<std::pair<Trigger, TriggeredStretches>> parts(std::from_range, whole.by_trigger);
  std::ranges::stable_sort(parts, {}, [](const auto& part) { return part.second.first_seen; });
  const auto ends_region = [](const auto& part) {
    return part.first.op == Op::end && part.first.key->is(property::nested);
  };
  const auto end = std::ranges::find_if(parts, ends_region);
  const Trigger main = (end != parts.end() ? *end : parts.back()).first;
  std::vector<std::pair<Trigger, Row>> rows;
  for (const auto& [trigger, part] : parts) {
    Row& row = rows.emplace_back(trigger, trigger == main ? whole : Row()).second;
    row.stretches = part.stretches;
    row.visits = part.visits;
  }
  return rows;
}

void put_row(RecordBuilder& record, const Row& row, const Trigger& trigger,
             std::string_view queries) {
  const auto is_wanted = [&](std::string_view name) { return queries.contains(name); };
  record.put("count", Value::of(row.stretches.count));
  row.stretches.count > 0 ? put_spread(record, "time.duration.ns", row.stretches)
                          : record.put("sum#time.duration.ns", Value::of(row.stretches.sum));
  // The engine takes these as they are. Its own roll-up would add a worker's time to the region
  // of the main thread that it hangs under.
  record.put("inclusive#sum#time.duration.ns", Value::of(row.inclusive), property::hidden);
  record.put("inclusive#time.duration.ns", Value::of(row.inclusive), property::hidden);
  for (const std::string name : {"sum#time.duration", "report.t"}) {
    if (!is_wanted(name)) continue;
    record.put(name, seconds(row.stretches.sum));
    record.put("inclusive#" + name, seconds(row.inclusive), property::hidden);
  }
  if (row.visits.count > 0 && trigger.op != Op::set)
    record.put("sum#region.count", Value::of(row.visits.count));
  if (is_wanted("time.inclusive.duration")) {
    put_spread(record, "time.inclusive.duration.ns", row.visits);
    if (row.visits.count > 0) record.put("sum#time.inclusive.duration", seconds(row.visits.sum));
  }
  if (is_wanted("iter.")) {
    put_spread(record, "iter.duration.ns", row.iterations);
    if (row.most_iterations > 0) record.put("max#iter.count", Value::of(row.most_iterations));
  }
  record.put("max#thread.time", seconds(row.most_inclusive));
  record.put("max#thread.count", Value::of(row.threads));
  put_messages(record, row.messages);
  for (const auto& [meter, spread] : row.meters) put_spread(record, meter_name(meter), spread);
  for (const auto& [key, spread] : row.metrics) put_spread(record, key->name, spread, key->type());
}

}  // namespace

void MessageTotals::add(const MessageTotals& other) {
  sizes.add(other.sizes);
  sends += other.sends;
  receives += other.receives;
  collectives += other.collectives;
}

void Row::add(const Row& other) {
  stretches.add(other.stretches);
  visits.add(other.visits);
  iterations.add(other.iterations);
  most_iterations = std::max(most_iterations, other.most_iterations);
  first_seen = std::min(first_seen, other.first_seen);
  inclusive += other.inclusive;
  most_inclusive = std::max(most_inclusive, other.most_inclusive);
  threads += other.threads;
  messages.add(other.messages);
  for (const auto& [meter, spread] : other.meters) entry_for(meters, meter).add(spread);
  for (const auto& [key, spread] : other.metrics) entry_for(metrics, key).add(spread);
  for (const auto& [trigger, triggered] : other.by_trigger) by_trigger[trigger].add(triggered);
}

void RecordBuilder::put(const std::string& name, Value value, std::uint32_t properties) {
  columns_.push_back(&metric(name, value.type, properties));
  cells_.push_back(value.cell);
}

void RecordBuilder::put_rank() {
  if (!world.has_begun()) return;
  columns_.push_back(rank_key().attribute);
  cells_.push_back(static_cast<Cell>(world.rank));
}

void RecordBuilder::finish(std::vector<const Node*> refs) {
  std::erase(refs, nullptr);
  table_.add(registry().catalog.edit().shape(refs, columns_), cells_);
  columns_.clear();
  cells_.clear();
}

Table to_table(const Rows& rows, std::string_view queries) {
  std::vector<const Rows::value_type*> order;
  order.reserve(rows.size());
  for (const auto& entry : rows) order.push_back(&entry);
  const auto rank = [](const Rows::value_type* entry) {
    const Node* path = entry->first.first;
    return std::pair(entry->second.first_seen, path != nullptr ? path->depth : 0);
  };
  std::ranges::sort(order, [&](auto* a, auto* b) { return rank(a) < rank(b); });

  Table table;
  RecordBuilder record(table);
  for (const auto* entry : order) {
    const auto& [where, whole] = *entry;
    const auto add = [&](const Trigger& trigger, const Row& row) {
      record.put_rank();
      put_row(record, row, trigger, queries);
      record.put("aggregate.slot", Value::of(std::uint64_t{table.records.size()}), 0);
      record.finish({where.first, with_trigger(where.second, trigger)});
    };
    if (whole.by_trigger.empty()) {
      add({}, whole);
    } else {
      for (const auto& [trigger, part] : split_by_trigger(whole)) add(trigger, part);
    }
  }
  return table;
}

}  // namespace caliq::recorder

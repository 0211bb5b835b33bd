#include "query/stages/exclusive_time.hpp"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "query/expression/arithmetic.hpp"
#include "query/stages/column_adder.hpp"
#include "query/stages/held_run.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

/// Traces, then profiles of one rank, then profiles across ranks, whose time is the mean per rank.
constexpr std::array exclusive_sources{"time.duration.ns",
                                       "time.duration",
                                       "sum#time.duration.ns",
                                       "sum#sum#time.duration",
                                       "sum#time.duration",
                                       "sum#sum#time.duration.ns",
                                       "avg#scale#sum#time.duration.ns",
                                       "avg#sum#time.duration",
                                       "scale#sum#time.duration.ns",
                                       "scale#sum#cupti.host.duration"};
constexpr std::array inclusive_sources{"avg#inclusive#sum#time.duration",
                                       "inclusive#sum#time.duration"};

double units_per_second(const Attribute& attribute) {
  const std::string_view unit = unit_of(attribute);
  return unit == "nsec" ? 1e9 : unit == "usec" ? 1e6 : unit == "msec" ? 1e3 : 1;
}

class TimeWorker final : public PassingWorker, Pruner {
 public:
  TimeWorker(Catalog& catalog, const TimePlan& plan, HeldRun& held)
      : plan_(plan),
        held_(held),
        adder_(catalog, plan.time, {"", "sec"}),
        own_time_(plan.time),
        rank_(plan.rank),
        paths_(catalog, is_of_path) {}

  Pruner* pruner() override { return next->pruner() != nullptr ? this : nullptr; }

 private:
  struct Reading {
    const TimePlan::Source* source = nullptr;
    std::size_t slot = 0;
    double divisor = 1;
  };

  /// The records of one run and rank with one path.
  using Key = std::tuple<std::uint32_t, Cell, const Node*>;
  struct Sums {
    double own = 0;
    double children = 0;
  };

  /// A record that WHERE drops still has to be taken out of its parent's time.
  bool may_match(const Shape& shape, std::span<const ValueRange> ranges,
                 const Node* inherited) override {
    return is_inclusive(shape) || next->pruner()->may_match(shape, ranges, inherited);
  }

  const Reading& reading(const Shape& shape) {
    std::optional<Reading>& known = readings_[shape.columns_id];
    if (known) return *known;
    Reading& found = known.emplace(Reading{});
    found.source = plan_.find(shape, found.slot);
    if (found.source != nullptr) found.divisor = units_per_second(*shape.columns[found.slot]);
    return found;
  }

  bool is_inclusive(const Shape& shape) {
    const TimePlan::Source* source = reading(shape).source;
    return source != nullptr && source->is_inclusive;
  }

  void change(Batch& batch, Turn& turn) override {
    const auto needs_run = [&](const Segment& segment) { return is_inclusive(*segment.shape); };
    if (std::ranges::any_of(batch.segments, needs_run)) split_by_run(batch);
    turn.in_order(Gate::carry, [&] { held_.exchange(batch, needs_run, released_); });

    inclusive_.clear();
    for (Segment& segment : batch.segments) {
      const Reading found = reading(*segment.shape);
      if (found.source == nullptr || own_time_.node(*segment.shape, nullptr) != nullptr) continue;
      Cell* seconds = batch.arena.allocate<Cell>(segment.size);
      divide({segment.shape->columns[found.slot]->type, segment.columns[found.slot]}, found.divisor,
             {seconds, segment.size});
      if (found.source->is_inclusive) note_inclusive(batch, segment, seconds);
      segment = adder_.add(segment, {Type::real, seconds}, batch.arena);
    }
    if (!inclusive_.empty()) subtract_children();
  }

  void note_inclusive(Batch& batch, const Segment& segment, Cell* seconds) {
    const Column ranks = rank_.column(segment, batch.arena);
    const Node* path = paths_.of(*segment.shape);
    for (std::uint32_t i = 0; path != nullptr && i < segment.size; ++i) {
      inclusive_.emplace_back(
          Key{segment.run, ranks && !is_text(ranks.type) ? ranks.cells[i] : 0, path}, &seconds[i]);
    }
  }

  /// A mean over the ranks that had a child can pass its parent's mean over all; then 0 is left.
  void subtract_children() {
    sums_.clear();
    for (const auto& [key, cell] : inclusive_) sums_[key].own += std::bit_cast<double>(*cell);
    for (auto [key, cell] : inclusive_) {
      for (const Node*& path = std::get<const Node*>(key); (path = path->parent) != nullptr;) {
        const auto parent = sums_.find(key);
        if (parent == sums_.end()) continue;
        parent->second.children += std::bit_cast<double>(*cell);
        break;
      }
    }
    for (const auto& [key, cell] : inclusive_) {
      const auto [own, children] = sums_[key];
      if (children != 0)
        *cell = Value::of(own > children ? (own - children) * (std::bit_cast<double>(*cell) / own)
                                         : 0.0)
                    .cell;
    }
  }

  const TimePlan& plan_;
  HeldRun& held_;
  Arena released_;
  ColumnAdder adder_;
  Lookup own_time_;
  Lookup rank_;
  Projection paths_;
  IdTable<std::optional<Reading>> readings_;  ///< by list of columns
  std::vector<std::pair<Key, Cell*>> inclusive_;
  boost::unordered_flat_map<Key, Sums> sums_;
};

}  // namespace

std::string_view unit_of(const Attribute& attribute) {
  std::string_view unit = attribute.unit.text();
  for (const Node* item = attribute.node->parent; item != nullptr; item = item->parent) {
    if (item->attribute->name.text() == "time.unit" && is_text(item->value.type))
      unit = item->value.text();
  }
  const std::string_view name = attribute.name.text();
  const bool counts_nanoseconds = name.ends_with(".ns") && !name.contains("scale#");
  return unit.empty() && counts_nanoseconds ? "nsec" : unit;
}

TimePlan::TimePlan(Catalog& catalog) {
  Catalog::Editor editor = catalog.edit();
  time = editor.name("time");
  editor.reserve(time);
  rank = editor.name("mpi.rank");
  for (const char* name : exclusive_sources) sources.push_back({editor.name(name), false});
  for (const char* name : inclusive_sources) sources.push_back({editor.name(name), true});
}

const TimePlan::Source* TimePlan::find(const Shape& shape, std::size_t& slot) const {
  if (Lookup(time).slot(shape) != Lookup::no_slot) return nullptr;
  for (const Source& source : sources) {
    slot = Lookup(source.name).slot(shape);
    if (slot != Lookup::no_slot && is_number(shape.columns[slot]->type)) return &source;
  }
  return nullptr;
}

bool TimePlan::needs_run(const Shape& shape) const {
  std::size_t slot = 0;
  const Source* source = find(shape, slot);
  return source != nullptr && source->is_inclusive;
}

std::unique_ptr<Stage> make_stage(const Job& job, const TimePlan& plan, Stage& next) {
  return std::make_unique<PassThrough>(next, [&, held = std::make_shared<HeldRun>()] {
    return std::make_unique<TimeWorker>(job.catalog, plan, *held);
  });
}

}  // namespace caliq

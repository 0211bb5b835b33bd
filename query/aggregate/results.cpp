#include "query/aggregate/results.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "format/support/lists.hpp"
#include "query/aggregate/unify_keys.hpp"
#include "query/widening.hpp"

namespace caliq {
namespace {

/// Where a group stands in the result: at its first record, or if it is an ancestor that an
/// earlier record implies, that many levels after that record's group.
using Place = std::pair<std::uint64_t, std::uint32_t>;

/// Adds the ancestors of the groups with inclusive operands, and gives the merges from child to
/// parent, deepest first.
std::vector<Merge> add_ancestors(Groups& groups, std::vector<Place>& places) {
  std::vector<std::pair<std::uint32_t, Merge>> by_depth;
  std::vector<bool> has_parent(groups.size());
  Key key;
  for (std::uint32_t child : by_position(groups.first_inclusive_record(), groups.size())) {
    Place place{groups.first_inclusive_record().finish(child, 0)[0].cell, 0};
    key.assign(groups.key(child));
    while (!has_parent[child] && key.path() != nullptr && key.path()->parent != nullptr) {
      const std::uint32_t depth = key.path()->depth;
      key.set_path(key.path()->parent);
      const std::uint32_t parent = groups.find_or_add(key.words());
      ++place.second;
      places.resize(groups.size(), place);
      places[parent] = std::min(places[parent], place);
      has_parent.resize(groups.size());
      has_parent[child] = true;
      by_depth.emplace_back(depth, Merge{std::exchange(child, parent), parent});
    }
  }
  groups.make_room();
  std::ranges::stable_sort(by_depth,
                           [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Merge> merges;
  for (const auto& [depth, merge] : by_depth) merges.push_back(merge);
  return merges;
}

/// `order` has the groups in the order of the result, and gets the ancestors that are added.
void roll_up(const AggregationPlan& plan, Groups& groups, std::vector<std::uint32_t>& order) {
  const auto is_inclusive = [](const Measure& measure) { return measure.is_inclusive; };
  if (std::ranges::none_of(plan.measures, is_inclusive)) return;
  std::vector<Place> places;
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    places.emplace_back(groups.first_record().finish(group, 0)[0].cell, 0);
  }
  const std::vector<Merge> upwards = add_ancestors(groups, places);
  for (std::size_t index = 0; index < plan.measures.size(); ++index) {
    if (!is_inclusive(plan.measures[index])) continue;
    groups.measure(index).combine(groups.measure(index), upwards);
    groups.add_settled(index);
  }
  order.resize(groups.size());
  std::ranges::iota(order, 0);
  // A merge sort, which is quick on what is nearly in order.
  std::ranges::stable_sort(order, [&](auto a, auto b) { return places[a] < places[b]; });
}

double total_of(const Accumulator& measure, StateKind kind, std::uint32_t count) {
  if (kind != StateKind::total) return 0;
  const auto total = make_accumulator(kind);
  total->resize(1);
  std::vector<Merge> merges;
  for (std::uint32_t group = 0; group < count; ++group) merges.push_back({group, 0});
  total->combine(measure, merges);
  return total->finish(0, 0)[0].real();
}

Results::Values compute(const Job& job, Catalog::Editor& editor, const AggregationPlan& plan,
                        const ResultColumn& column, std::string_view name, Groups& groups) {
  const std::size_t first = column.measures.front();
  Measured measured;
  measured.factor = column.factor;
  if (column.aggregate != nullptr && column.aggregate->needs_total) {
    measured.total =
        total_of(groups.measure(first), plan.measures[first].quantity->state, groups.size());
  }
  Results::Values result;
  result.values.extend(groups.size());
  // A percentile takes long for one group; anything else only for very many.
  const bool is_slow = plan.measures[first].quantity->state == StateKind::percentiles;
  const std::size_t step = is_slow ? groups.size() / 256 + 1 : 1 << 16;
  run_indexed_tasks(job.threads, (groups.size() + step - 1) / step, [&] {
    return [&, measured](std::size_t task, Turn&) mutable {
      const std::size_t end = std::min<std::size_t>((task + 1) * step, groups.size());
      for (std::size_t group = task * step; group < end; ++group) {
        for (std::size_t i = 0; i < column.measures.size(); ++i)
          measured.parts.at(i) = groups.measure(column.measures[i]).finish(group, column.factor);
        result.values[group] = column.aggregate != nullptr ? column.aggregate->finish(measured)
                                                           : measured.parts[0].at(column.part);
      }
    };
  });
  Widening widening;
  for (const Value value : result.values) widening.add(value);
  const Type type = widening.type();
  if (type == Type::none) return result;
  for (Value& value : result.values) {
    if (value.type != type) value = widen(value, type, editor);
  }
  result.attribute =
      &editor.attribute({name, type, column.properties, column.labels.alias, column.labels.unit});
  return result;
}

/// The binder keeps results off the names of keys, but cannot know all nodes of all inputs.
std::set<std::string_view> node_key_names(const AggregationPlan& plan, const Groups& groups) {
  std::set<std::string_view> names;
  NodeMemo<bool> seen;
  Key key;
  for (std::uint32_t group = 0; plan.keys.all_nodes && group < groups.size(); ++group) {
    key.assign(groups.key(group));
    seen.of(key.others(), [&](bool, const Node& node) {
      return names.insert(node.attribute->name.text()).second;
    });
  }
  return names;
}

}  // namespace

Results::Results(const Job& job, const AggregationPlan& plan, Groups groups)
    : catalog_(job.catalog), groups_(std::move(groups)) {
  Catalog::Editor editor = catalog_.edit();
  order_ = unify_keys(job, editor, plan, groups_);
  roll_up(plan, groups_, order_);
  const std::set<std::string_view> taken = node_key_names(plan, groups_);
  for (const ResultColumn& column : plan.results) {
    std::string name(column.name.text());
    while (taken.contains(name)) name += "#2";
    columns_.push_back(compute(job, editor, plan, column, name, groups_));
  }
  groups_.drop_states();
}

std::span<const Record> Results::records(std::size_t begin, std::size_t count, Arena& arena) const {
  const std::span<Record> records(arena.allocate<Record>(count), count);
  RecordBuilder builder;
  std::optional<Catalog::Editor> editor;  // so that threads wait for each other only if shapes vary
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t group = order_[begin + i];
    builder.start(groups_.key(group));
    for (const Values& column : columns_) {
      if (column.values[group]) builder.add(*column.attribute, column.values[group].cell);
    }
    records[i] = builder.finish_as_before(arena);
    if (records[i].shape != nullptr) {
      editor.reset();
    } else {
      records[i] = builder.finish(editor ? *editor : editor.emplace(catalog_.edit()), arena);
    }
  }
  return records;
}

void RecordBuilder::start(std::span<const std::uint64_t> key) {
  key_.assign(key);
  refs_.clear();
  for (const Node* chain : {key_.others(), key_.path()}) {
    if (chain != nullptr) refs_.push_back(chain);
  }
  attributes_.clear();
  cells_.clear();
  for (std::size_t i = 0; i < key_.entry_count(); ++i)
    add(*key_.entry(i).attribute, key_.entry(i).value.cell);
}

void RecordBuilder::add(const Attribute& attribute, Cell cell) {
  attributes_.push_back(&attribute);
  cells_.push_back(cell);
}

Record RecordBuilder::finish_as_before(Arena& arena) const {
  if (shape_ == nullptr || !same_items(attributes_, shape_->columns) ||
      !same_items(refs_, shape_->refs))
    return {};
  return {shape_, arena.copy<Cell>(cells_).data()};
}

Record RecordBuilder::finish(Catalog::Editor& editor, Arena& arena) {
  const bool has_same_columns = shape_ != nullptr && same_items(attributes_, shape_->columns);
  shape_ =
      has_same_columns ? &editor.shape_like(*shape_, refs_) : &editor.shape(refs_, attributes_);
  return {shape_, arena.copy<Cell>(cells_).data()};
}

}  // namespace caliq

#include "query/aggregate/unify_keys.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

#include "query/widening.hpp"

namespace caliq {
namespace {

class Unifier {
 public:
  Unifier(Catalog::Editor& editor, const GroupKeys& keys) : editor_(editor), keys_(keys) {}

  /// Call for every key, in order of first appearance.
  void survey(const Key& key) {
    for (const Node* chain : {key.path(), key.others()}) {
      surveyed_.of(chain, [&](bool, const Node& node) {
        note(*node.attribute, node.value, true);
        return true;
      });
    }
    const Node* others = key.others();
    may_differ_ |= others != nullptr && others->parent != nullptr;
    for (std::size_t i = 0; i < key.entry_count(); ++i) {
      const Key::Entry entry = key.entry(i);
      note(*entry.attribute, entry.value, entry.is_inherited);
      may_differ_ |= entry.is_inherited;
    }
  }

  /// Says whether any key may change.
  bool choose_attributes() {
    for (Usage& usage : usages_) {
      const Attribute& first = *usage.attribute;
      // A global that was asked for by name is a column of the result like any other.
      const bool is_named =
          std::ranges::any_of(keys_.names, [&](Name name) { return first.answers_to(name); });
      const Type type = usage.types.type();
      usage.attribute = &editor_.variant_of(first, type != Type::none ? type : first.type,
                                            first.properties & ~(is_named ? property::global : 0));
      may_differ_ |= usage.attribute != &first;
    }
    return may_differ_;
  }

  void rewrite(const Key& key, Key& result) {
    const Node* path = paths_.of(key.path(), [&](const Node* above, const Node& node) {
      return extend(above, convert(*node.attribute, node.value));
    });
    nodes_.clear();
    immediates_.clear();
    const auto place = [&](const Attribute& attribute, Value value) {
      const Item item = convert(attribute, value);
      if (!usage_of(attribute).is_node) return immediates_.push_back(item);
      if (!item.attribute->is(property::nested)) return nodes_.push_back(item);
      path = extend(path, item);
    };
    for (const Node* node : levels_of(key.others())) place(*node->attribute, node->value);
    for (const bool inherited : {false, true}) {
      for (std::size_t i = 0; i < key.entry_count(); ++i) {
        const Key::Entry entry = key.entry(inherited ? key.entry_count() - 1 - i : i);
        if (entry.is_inherited == inherited) place(*entry.attribute, entry.value);
      }
    }
    result.reset(path, first_seen_order());
    for (const Item& item : immediates_) result.add(*item.attribute, item.value.cell);
  }

 private:
  struct Usage {
    const Attribute* attribute;
    bool is_node;
    Widening types = {};
  };

  struct Item {
    const Attribute* attribute;
    Value value;
  };

  void note(const Attribute& attribute, Value value, bool is_node) {
    std::size_t& place = places_by_attribute_[attribute.node->id];
    if (place == 0) {
      const auto [entry, is_new] = usage_index_.try_emplace(attribute.name.cell, usages_.size());
      if (is_new) usages_.push_back({&attribute, is_node});
      place = entry->second + 1;
    }
    Usage& usage = usages_[place - 1];
    may_differ_ |= usage.attribute != &attribute || usage.is_node != is_node;
    if (attribute.is(property::nested) && !usage.attribute->is(property::nested))
      usage.attribute = &attribute;
    usage.is_node |= is_node;
    usage.types.add(value);
  }

  const Usage& usage_of(const Attribute& attribute) {
    return usages_[usage_index_[attribute.name.cell]];
  }

  Item convert(const Attribute& attribute, Value value) {
    const Attribute* chosen = usage_of(attribute).attribute;
    return {chosen, widen(value, chosen->type, editor_)};
  }

  const Node* extend(const Node* chain, const Item& item) {
    return editor_.node(chain, *item.attribute, item.value);
  }

  /// The chain of `nodes_`, in the order in which these values were first seen together.
  const Node* first_seen_order() {
    const auto chain = [&] {
      const Node* result = nullptr;
      for (const Item& item : nodes_) result = extend(result, item);
      return result;
    };
    const Node* as_seen = chain();
    if (nodes_.size() < 2) return as_seen;
    std::ranges::stable_sort(
        nodes_, [](const Item& a, const Item& b) { return a.attribute->rank < b.attribute->rank; });
    return first_orders_.try_emplace(chain(), as_seen).first->second;
  }

  Catalog::Editor& editor_;
  const GroupKeys& keys_;
  std::vector<Usage> usages_;
  boost::unordered_flat_map<Cell, std::size_t> usage_index_;
  IdTable<std::size_t> places_by_attribute_;  ///< the same from 1, to spare hashing
  bool may_differ_ = false;
  NodeMemo<bool> surveyed_;
  NodeMemo<const Node*> paths_;
  boost::unordered_flat_map<const Node*, const Node*> first_orders_;
  std::vector<Item> nodes_;
  std::vector<Item> immediates_;
};

}  // namespace

std::vector<std::uint32_t> by_position(const Accumulator& positions, std::uint32_t count) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> placed;
  placed.reserve(count);
  for (std::uint32_t group = 0; group < count; ++group) {
    if (const Value position = positions.finish(group, 0)[0])
      placed.emplace_back(position.cell, group);
  }
  if (!std::ranges::is_sorted(placed)) std::ranges::sort(placed);
  std::vector<std::uint32_t> order(placed.size());
  std::ranges::transform(placed, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

std::vector<std::uint32_t> unify_keys(const Job& job, Catalog::Editor& editor,
                                      const AggregationPlan& plan, Groups& groups) {
  std::vector<std::uint32_t> order = by_position(groups.first_record(), groups.size());
  Unifier unifier(editor, plan.keys);
  Key key;
  for (const std::uint32_t group : order) {
    key.assign(groups.key(group));
    unifier.survey(key);
  }
  if (!unifier.choose_attributes()) return order;

  Groups unified(job, plan);
  std::vector<Merge> merges;
  Key rewritten;
  for (const std::uint32_t group : order) {
    key.assign(groups.key(group));
    unifier.rewrite(key, rewritten);
    merges.push_back({group, unified.find_or_add(rewritten.words())});
  }
  unified.combine(groups, merges);
  groups = std::move(unified);
  order.resize(groups.size());
  std::ranges::iota(order, 0);
  return order;
}

}  // namespace caliq

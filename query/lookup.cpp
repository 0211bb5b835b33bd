#include "query/lookup.hpp"

#include <algorithm>

namespace caliq {

std::size_t Lookup::slot(const Shape& shape) const {
  std::size_t by_alias = no_slot;
  for (std::size_t slot = 0; name_ && slot < shape.columns.size(); ++slot) {
    if (shape.columns[slot]->name == name_) return slot;
    if (shape.columns[slot]->second_name == name_) by_alias = std::min(by_alias, slot);
  }
  return by_alias;
}

const Node* Lookup::node(const Shape& shape, const Node* inherited) {
  const auto step = [&](const Node* nearest, const Node& node) {
    return node.value && matches(*node.attribute) ? &node : nearest;
  };
  for (const Node* ref : shape.refs) {
    if (const Node* found = nearest_.of(ref, step)) return found;
  }
  return name_ ? nearest_.of(inherited, step) : nullptr;
}

Column Lookup::column(const Segment& segment, Arena& arena) {
  if (const std::size_t found = slot(*segment.shape); found != no_slot) {
    return {segment.shape->columns[found]->type, segment.columns[found]};
  }
  const Node* found = node(*segment.shape, segment.inherited);
  return found != nullptr ? Column::constant(found->value, segment.size, arena) : Column();
}

const Node* Projection::of(const Node* ref) {
  return chains_.of(ref, [&](const Node* chain, const Node& node) {
    if (!keeps_(*node.attribute)) return chain;
    return chain == node.parent ? &node : catalog_.edit().node(chain, *node.attribute, node.value);
  });
}

const Node* Projection::of(const Shape& shape) {
  const Node* chain = nullptr;
  for (auto ref = shape.refs.rbegin(); ref != shape.refs.rend(); ++ref) {
    const Node* part = of(*ref);
    chain =
        chain == nullptr ? part : grafts_.of(chain, part, [&](const Node* above, const Node& node) {
          return catalog_.edit().node(above, *node.attribute, node.value);
        });
  }
  return chain;
}

std::vector<const Node*> levels_of(const Node* chain) {
  std::vector<const Node*> levels(chain != nullptr ? chain->depth : 0);
  for (; chain != nullptr; chain = chain->parent) levels[chain->depth - 1] = chain;
  return levels;
}

}  // namespace caliq

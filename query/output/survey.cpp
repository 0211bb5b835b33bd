#include "query/output/survey.hpp"

#include <map>

namespace caliq {

std::vector<FirstUse> shapes_in(std::span<const Record> records) {
  std::vector<FirstUse> shapes;
  IdTable<std::uint8_t> is_seen;
  for (std::uint32_t position = 0; position < records.size(); ++position) {
    const Shape* shape = records[position].shape;
    if (std::exchange(is_seen[shape->id], 1) == 0) shapes.push_back({shape, position});
  }
  return shapes;
}

std::vector<const Attribute*> attributes_in(std::span<const FirstUse> shapes) {
  std::map<std::uint32_t, const Attribute*> by_rank;
  const auto note = [&](const Attribute* attribute) {
    return by_rank.try_emplace(attribute->rank, attribute).second;
  };
  NodeMemo<bool> seen_nodes;
  IdTable<std::uint8_t> seen_columns;
  for (const FirstUse& use : shapes) {
    for (const Node* ref : use.shape->refs) {
      seen_nodes.of(ref, [&](bool, const Node& node) { return note(node.attribute); });
    }
    if (std::exchange(seen_columns[use.shape->columns_id], 1) != 0) continue;
    for (const Attribute* attribute : use.shape->columns) note(attribute);
  }
  std::vector<const Attribute*> attributes;
  attributes.reserve(by_rank.size());
  for (const auto& [rank, attribute] : by_rank) attributes.push_back(attribute);
  return attributes;
}

}  // namespace caliq

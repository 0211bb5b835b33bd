#include "query/output/hierarchy.hpp"

#include "format/support/hash.hpp"

namespace caliq {

std::uint32_t Hierarchy::child(std::uint32_t parent, Name kind, std::string text) {
  return index_.intern(
      mix(mix(hash_bytes(text), parent), kind.cell),
      [&](std::uint32_t known) {
        const Label& label = labels_[known];
        return label.parent == parent && label.kind == kind && label.text == text;
      },
      [&] {
        labels_.push_back({parent, kind, std::move(text)});
        return static_cast<std::uint32_t>(labels_.size() - 1);
      });
}

std::uint32_t Hierarchy::Route::step(std::uint32_t from, const Attribute& attribute, Value value) {
  const Name kind = kind_of_(attribute);
  return kind ? hierarchy_.child(from, kind, spell_(value)) : from;
}

std::uint32_t Hierarchy::Route::follow(Record record) {
  const Shape& shape = *record.shape;
  if (const auto known = by_shape_[shape.id]) return *known;
  std::uint32_t at = 0;
  for (std::size_t slot = shape.columns.size(); slot-- > 0;)
    at = step(at, *shape.columns[slot], record.value(slot));
  const bool depends_on_values = at != 0;
  const auto down = [&](std::uint32_t from, const Node& node) {
    return step(from, *node.attribute, node.value);
  };
  for (auto ref = shape.refs.rbegin(); ref != shape.refs.rend(); ++ref) {
    at = at == 0 ? from_root_.of(*ref, down) : from_label_.of(at, *ref, down);
  }
  if (!depends_on_values) by_shape_[shape.id] = at;
  return at;
}

}  // namespace caliq

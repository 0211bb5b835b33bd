#include "query/aggregate/grouper.hpp"

#include <algorithm>

#include "format/support/hash.hpp"

namespace caliq {

bool GroupKeys::names_attribute(const Attribute& attribute) const {
  return attribute.is_meant_by(names);
}

Grouper::Grouper(Catalog& catalog, const GroupKeys& keys)
    : catalog_(catalog),
      keys_(keys),
      path_(
          catalog,
          [&keys](const Attribute& a) { return a.is(property::nested) && keys.includes_node(a); }),
      others_(
          catalog,
          [&keys](const Attribute& a) { return !a.is(property::nested) && keys.includes_node(a); }),
      lookups_(keys.names.begin(), keys.names.end()) {}

const std::vector<std::uint32_t>& Grouper::key_slots(const Shape& shape) {
  auto& slots = key_slots_[shape.columns_id];
  if (slots) return *slots;
  slots.emplace();
  for (std::uint32_t slot = 0; slot < shape.columns.size(); ++slot) {
    if (keys_.names_attribute(*shape.columns[slot])) slots->push_back(slot);
  }
  std::stable_sort(slots->begin(), slots->end(), [&](std::uint32_t a, std::uint32_t b) {
    return shape.columns[a]->rank < shape.columns[b]->rank;
  });
  return *slots;
}

void Grouper::add_inherited(const Segment& segment) {
  for (const Node* node = segment.inherited; node != nullptr; node = node->parent) {
    for (std::size_t i = 0; i < lookups_.size(); ++i) {
      if (node->value && node->attribute->answers_to(keys_.names[i]) &&
          !lookups_[i].is_own(*segment.shape)) {
        key_.add(*node->attribute, node->value.cell, true);
        break;
      }
    }
  }
}

std::span<const Stretch> Grouper::group(Batch& batch, const Segment& segment, Groups& groups) {
  const Shape& shape = *segment.shape;
  NodeKeys& nodes = node_keys_[shape.id];
  if (!nodes.is_known) nodes = {path_.of(shape), others_.of(shape), true};
  const std::vector<std::uint32_t>& slots = key_slots(shape);
  key_.reset(nodes.path, nodes.others);
  for (const std::uint32_t slot : slots) key_.add(*shape.columns[slot], 0);
  add_inherited(segment);

  stretches_.clear();
  if (slots.empty()) {
    stretches_.push_back({0, segment.size, groups.find_or_add(key_.words())});
  } else {
    group_by_values(segment, slots, groups);
    if (stretches_.size() > 1) batch.load_rows();
  }
  groups.make_room();
  return stretches_;
}

/// Keys such as an iteration or a rank seldom change from one record to the next, so a key is
/// looked up only where it does.
void Grouper::group_by_values(const Segment& segment, std::span<const std::uint32_t> slots,
                              Groups& groups) {
  constexpr std::size_t most_words_at_hand = 4096;
  next_changes_.assign(slots.size(), 0);
  for (std::uint32_t begin = 0, end = 0; begin < segment.size; begin = end) {
    end = segment.size;
    for (std::size_t entry = 0; entry < slots.size(); ++entry) {
      const Cell* cells = segment.columns[slots[entry]];
      const Cell cell = cells[begin];
      std::uint32_t& change = next_changes_[entry];
      if (change > begin) {
        end = std::min(end, change);
        continue;
      }
      for (change = begin + 1; change < segment.size && cells[change] == cell;) ++change;
      end = std::min(end, change);
      const bool is_string = is_text(segment.shape->columns[slots[entry]]->type);
      key_.set_cell(entry, is_string ? intern_text(cell) : cell);
    }
    stretches_.push_back({begin, end, 0});
    for (const std::uint64_t word : key_.words()) keys_at_hand_.push_back(word);
    if (keys_at_hand_.size() >= most_words_at_hand || end == segment.size) {
      const std::size_t count = keys_at_hand_.size() / key_.words().size();
      groups.find_or_add(keys_at_hand_, std::span(stretches_).last(count));
      keys_at_hand_.clear();
    }
  }
}

Cell Grouper::intern_text(Cell text) {
  const std::string_view wanted = text_of(text);
  return texts_.intern(
      hash_bytes(wanted), [&](Cell known) { return text_of(known) == wanted; },
      [&] { return catalog_.edit().name(wanted).cell; });
}

}  // namespace caliq

#include "query/fields.hpp"

#include <algorithm>

namespace caliq {

const Shown* Selection::find(const Attribute& attribute) const {
  const auto found = std::ranges::find_if(
      items, [&](const Shown& item) { return !item.is_path && attribute.answers_to(item.name); });
  return found != items.end() ? &*found : nullptr;
}

const Shown* Selection::path() const {
  const auto found = std::ranges::find_if(items, [](const Shown& item) { return item.is_path; });
  return found != items.end() ? &*found : nullptr;
}

bool Selection::excludes(const Attribute& attribute) const {
  return std::ranges::any_of(excluded, [&](Name name) { return attribute.answers_to(name); });
}

std::string_view Selection::title_of(const Attribute& attribute) const {
  const Shown* item = find(attribute);
  if (item != nullptr && !item->alias.empty()) return item->alias;
  return attribute.alias ? attribute.alias.text() : attribute.name.text();
}

std::string Field::text(std::string (*spell)(Value)) const {
  std::string joined;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (i > 0) joined += '/';
    const Value value = levels[i]->value;
    is_text(value.type) ? joined += value.text() : joined += spell(value);
  }
  return joined;
}

std::vector<Field> fields_of(const Shape& shape, const Selection& selection) {
  std::vector<Field> fields;
  for (std::size_t ref = 0; ref < shape.refs.size(); ++ref) {
    for (const Node* node = shape.refs[ref]; node != nullptr; node = node->parent) {
      auto field = std::ranges::find_if(fields, [&](const Field& known) {
        return known.attribute->name == node->attribute->name;
      });
      if (field == fields.end())
        field = fields.insert(field, {.attribute = node->attribute, .ref = ref});
      field->levels.push_back(node);
    }
  }
  for (Field& field : fields) std::ranges::reverse(field.levels);
  for (std::size_t slot = 0; slot < shape.columns.size(); ++slot)
    fields.push_back({shape.columns[slot], slot});
  if (selection.is_aggregated) {
    const std::vector<Name>& results = selection.results;
    std::ranges::stable_partition(fields, [&](const Field& field) {
      return field.is_immediate() && !std::ranges::contains(results, field.attribute->name);
    });
  }
  return fields;
}

const Field* find_field(const std::vector<Field>& fields, Name name) {
  const Field* best = nullptr;
  int best_score = 0;
  for (const Field& field : fields) {
    if (!field.attribute->answers_to(name)) continue;
    const int score = (field.is_immediate() ? 3 : 1) + (field.attribute->name == name ? 1 : 0);
    if (score > best_score) best = &field;
    best_score = std::max(best_score, score);
  }
  return best;
}

Field path_of(const Shape& shape) {
  Field path;
  for (const Node* ref : shape.refs) {
    for (const Node* node = ref; node != nullptr; node = node->parent) {
      if (node->attribute->is(property::nested)) path.levels.push_back(node);
    }
  }
  std::ranges::reverse(path.levels);
  return path;
}

std::vector<std::pair<std::string_view, std::string>> globals_as_text(Record globals) {
  std::vector<std::pair<std::string_view, std::string>> pairs;
  if (globals.shape == nullptr) return pairs;
  std::vector<Field> fields = fields_of(*globals.shape);
  std::ranges::stable_sort(
      fields, [](const Field& a, const Field& b) { return a.attribute->rank < b.attribute->rank; });
  for (const Field& field : fields) {
    const std::string_view name = field.attribute->name.text();
    if (!pairs.empty() && pairs.back().first == name) pairs.pop_back();
    pairs.emplace_back(name,
                       field.is_immediate() ? to_string(globals.value(field.slot)) : field.text());
  }
  return pairs;
}

}  // namespace caliq

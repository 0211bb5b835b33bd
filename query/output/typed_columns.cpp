#include "query/output/typed_columns.hpp"

#include <set>

#include "query/output/json_text.hpp"

namespace caliq {

std::vector<Shown> typed_columns(const Shape& shape, const Selection& selection) {
  if (!selection.shows_all) return selection.items;
  std::vector<Shown> columns;
  std::set<Cell> taken;
  for (const Field& field : fields_of(shape, selection)) {
    const Attribute& attribute = *field.attribute;
    const Shown* item = selection.find(attribute);
    if (item == nullptr && !selection.shows_unasked(attribute)) continue;
    if (!field.is_immediate() && attribute.is(property::nested)) {
      if (taken.insert(0).second) columns.insert(columns.begin(), path_column(selection));
    } else if (taken.insert(attribute.name.cell).second) {
      columns.push_back({attribute.name, item != nullptr ? item->alias : ""});
    }
  }
  return columns;
}

Shown path_column(const Selection& selection) {
  const Shown* item = selection.path();
  return item != nullptr ? *item : Shown{{}, "", true};
}

std::vector<std::string> distinct_titles(const std::vector<Shown>& columns) {
  std::vector<std::string> titles;
  std::set<std::string> taken;
  for (const Shown& column : columns) {
    std::string& title = titles.emplace_back(column.title());
    while (!taken.insert(json_string(title)).second) title += "#2";
  }
  return titles;
}

std::vector<Field> typed_fields(const Shape& shape, const std::vector<Shown>& columns) {
  const std::vector<Field> all = fields_of(shape);
  std::vector<Field> fields(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].is_path) {
      fields[index] = path_of(shape);
    } else if (const Field* found = find_field(all, columns[index].name)) {
      fields[index] = *found;
    }
  }
  return fields;
}

Value typed_value(const Shown& column, const Field& field) {
  return !column.is_path && field.levels.size() == 1 ? field.levels.front()->value : Value();
}

}  // namespace caliq

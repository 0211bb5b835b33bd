#include "query/stages/column_adder.hpp"

namespace caliq {

Segment ColumnAdder::add(Segment segment, Column column, Arena& arena) {
  const Shape& old = *std::exchange(segment.shape, extend(*segment.shape, column.type));
  auto* columns = arena.allocate<const Cell*>(segment.shape->columns.size());
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < old.columns.size(); ++slot) {
    if (old.columns[slot]->name != name_) columns[count++] = segment.columns[slot];
  }
  columns[count] = column.cells;
  segment.columns = columns;
  return segment;
}

const Shape* ColumnAdder::extend(const Shape& shape, Type type) {
  Extension& extension = extensions_[shape.id];
  if (extension.type == type) return extension.shape;
  Catalog::Editor editor = catalog_.edit();
  const Shape*& model = models_[shape.columns_id].at(static_cast<std::size_t>(type));
  if (model == nullptr) {
    std::vector<const Attribute*> columns(shape.columns.begin(), shape.columns.end());
    std::erase_if(columns, [&](const Attribute* old) { return old->name == name_; });
    columns.push_back(
        &editor.attribute({name_.text(), type, property::as_value | property::skip_events,
                           labels_.alias, labels_.unit}));
    model = &editor.shape({}, columns);
  }
  extension = {type, &editor.shape_like(*model, shape.refs)};
  return extension.shape;
}

}  // namespace caliq

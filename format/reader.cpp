#include "format/reader.hpp"

namespace caliq {

std::span<const std::uint32_t> Demand::slots(const Shape& shape) {
  auto& slots = slots_[shape.columns_id];
  if (slots) return *slots;
  slots.emplace();
  for (std::uint32_t slot = 0; slot < shape.columns.size(); ++slot) {
    const Attribute& attribute = *shape.columns[slot];
    // A nested value is part of the path, which no name asks for.
    if (request_.all_columns || attribute.is(property::nested) ||
        attribute.is_meant_by(request_.columns)) {
      slots->push_back(slot);
    }
  }
  return *slots;
}

}  // namespace caliq

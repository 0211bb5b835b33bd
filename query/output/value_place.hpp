#pragma once

#include <cmath>
#include <string>

#include "query/fields.hpp"

namespace caliq {

/// Where the records of one shape have a value: in a column, in their nodes, or nowhere.
class ValuePlace {
 public:
  ValuePlace() = default;

  /// Of a field with levels, the innermost.
  explicit ValuePlace(const Field& field)
      : slot_(field.slot),
        value_(field.is_immediate() ? Value{field.attribute->type} : field.levels.back()->value) {}

  ValuePlace(Lookup& lookup, const Shape& shape) : slot_(lookup.slot(shape)) {
    if (is_immediate()) {
      value_.type = shape.columns[slot_]->type;
    } else if (const Node* node = lookup.node(shape, nullptr)) {
      value_ = node->value;
    }
  }

  explicit operator bool() const { return static_cast<bool>(value_); }
  [[nodiscard]] bool is_immediate() const { return slot_ != Lookup::no_slot; }
  [[nodiscard]] Type type() const { return value_.type; }

  [[nodiscard]] Value in(Record record) const {
    return is_immediate() ? Value{value_.type, record.cells[slot_]} : value_;
  }

  /// No value unless it is a finite number.
  [[nodiscard]] Value number_in(Record record) const {
    const Value value = in(record);
    const bool is_finite = value.type != Type::real || std::isfinite(value.real());
    return is_number(value.type) && is_finite ? value : Value();
  }

  [[nodiscard]] std::string text_in(Record record) const {
    return *this ? to_string(in(record)) : "";
  }

 private:
  std::size_t slot_ = Lookup::no_slot;
  Value value_;  ///< of an immediate one, just the type
};

}  // namespace caliq

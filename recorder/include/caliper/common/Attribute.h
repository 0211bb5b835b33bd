#ifndef CALIQ_ATTRIBUTE_H
#define CALIQ_ATTRIBUTE_H

#include "../cali_annotations.h"
#include "Variant.h"

// NOLINTBEGIN(google-explicit-constructor): programs rely on these conversions
namespace cali {

/// A handle for an attribute, which lives as long as the process.
class Attribute {
 public:
  constexpr Attribute() : id_(CALI_INV_ID) {}
  constexpr explicit Attribute(cali_id_t attribute) : id_(attribute) {}

  operator bool() const { return id_ != CALI_INV_ID; }
  cali_id_t id() const { return id_; }
  const char* name_c_str() const { return cali_attribute_name(id_); }
  std::string name() const { return *this ? name_c_str() : ""; }
  cali_attr_type type() const { return cali_attribute_type(id_); }
  int properties() const { return cali_attribute_properties(id_); }

  bool store_as_value() const { return has(CALI_ATTR_ASVALUE); }
  bool skip_events() const { return has(CALI_ATTR_SKIP_EVENTS); }
  bool is_hidden() const { return has(CALI_ATTR_HIDDEN); }
  bool is_nested() const { return has(CALI_ATTR_NESTED); }
  bool is_global() const { return has(CALI_ATTR_GLOBAL); }
  int level() const { return (properties() & CALI_ATTR_LEVEL_MASK) / CALI_ATTR_LEVEL_1; }

  friend bool operator==(Attribute a, Attribute b) { return a.id_ == b.id_; }
  friend bool operator!=(Attribute a, Attribute b) { return a.id_ != b.id_; }
  friend bool operator<(Attribute a, Attribute b) { return a.id_ < b.id_; }

 private:
  bool has(int property) const { return (properties() & property) != 0; }

  cali_id_t id_;
};

}  // namespace cali
// NOLINTEND(google-explicit-constructor)

#endif

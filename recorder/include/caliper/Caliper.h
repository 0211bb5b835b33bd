#ifndef CALIQ_CALIPER_H
#define CALIQ_CALIPER_H

#include <vector>

#include "cali_channels.h"
#include "common/Attribute.h"

// NOLINTBEGIN(google-explicit-constructor): programs rely on these conversions
namespace cali {

/// An attribute's current value.
class Entry {
 public:
  explicit Entry(const Variant& value = Variant()) : value_(value) {}
  bool empty() const { return value_.empty(); }
  Variant value() const { return value_; }

 private:
  Variant value_;
};

/// The annotating part of Caliper's core class. It holds no state.
class Caliper {
 public:
  Caliper() { cali_init(); }
  static Caliper instance() { return Caliper(); }
  static bool is_initialized() { return cali_is_initialized() != 0; }
  operator bool() const { return true; }

  Attribute create_attribute(const std::string& name, cali_attr_type type, int properties = 0,
                             int count = 0, const Attribute* metadata = nullptr,
                             const Variant* values = nullptr) {
    std::vector<cali_id_t> ids;
    std::vector<cali_variant_t> variants;
    for (int i = 0; i < count; ++i) {
      ids.push_back(metadata[i].id());
      variants.push_back(values[i].c_variant());
    }
    return Attribute(cali_create_attribute_with_metadata(name.c_str(), type, properties, count,
                                                         ids.data(), variants.data()));
  }

  Attribute get_attribute(const std::string& name) const {
    return Attribute(cali_find_attribute(name.c_str()));
  }
  Attribute get_attribute(cali_id_t id) const {
    return cali_attribute_name(id) ? Attribute(id) : Attribute();
  }

  void begin(const Attribute& attribute, const Variant& value) {
    caliq_begin(attribute.id(), value.c_variant());
  }
  void set(const Attribute& attribute, const Variant& value) {
    caliq_set(attribute.id(), value.c_variant());
  }
  void end(const Attribute& attribute) { cali_end(attribute.id()); }
  Entry get(const Attribute& attribute) { return Entry(cali_get(attribute.id())); }
};

}  // namespace cali
// NOLINTEND(google-explicit-constructor)

#endif

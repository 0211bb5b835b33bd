#ifndef CALIQ_VARIANT_H
#define CALIQ_VARIANT_H

#include <iostream>
#include <string>
#include <type_traits>

#include "cali_variant.h"

// NOLINTBEGIN(google-explicit-constructor): programs rely on these conversions
namespace cali {

/// A value of any type. It points at text and does not own it.
class Variant {
 public:
  Variant() : value_(cali_make_empty_variant()) {}
  Variant(const cali_variant_t& value) : value_(value) {}
  Variant(cali_attr_type type, const void* data, std::size_t size)
      : value_(cali_make_variant(type, data, size)) {}
  explicit Variant(bool value) : value_(cali_make_variant_from_bool(value)) {}
  explicit Variant(int value) : value_(cali_make_variant_from_int(value)) {}
  explicit Variant(long value) : value_(cali_make_variant_from_int64(value)) {}
  explicit Variant(long long value) : value_(cali_make_variant_from_int64(value)) {}
  explicit Variant(double value) : value_(cali_make_variant_from_double(value)) {}
  explicit Variant(const char* text) : value_(cali_make_variant_from_string(text)) {}
  explicit Variant(const std::string& text) : Variant(CALI_TYPE_STRING, text.data(), text.size()) {}
  explicit Variant(cali_attr_type value) : value_(cali_make_variant_from_type(value)) {}
  // NOLINTNEXTLINE(readability-redundant-typename): this header is C++11
  template <class T, class = typename std::enable_if<std::is_unsigned<T>::value>::type>
  explicit Variant(T value) : value_(cali_make_variant_from_uint(value)) {}

  bool empty() const { return cali_variant_is_empty(value_); }
  operator bool() const { return !empty(); }
  cali_variant_t c_variant() const { return value_; }
  cali_attr_type type() const { return cali_variant_get_type(value_); }
  const void* data() const { return cali_variant_get_data(&value_); }
  std::size_t size() const { return cali_variant_get_size(value_); }
  void* get_ptr() const { return cali_variant_get_ptr(value_); }

  bool to_bool(bool* ok = nullptr) const { return cali_variant_to_bool(value_, ok); }
  int to_int(bool* ok = nullptr) const { return cali_variant_to_int(value_, ok); }
  int64_t to_int64(bool* ok = nullptr) const { return cali_variant_to_int64(value_, ok); }
  uint64_t to_uint(bool* ok = nullptr) const { return cali_variant_to_uint(value_, ok); }
  double to_double(bool* ok = nullptr) const { return cali_variant_to_double(value_, ok); }

  std::string to_string() const {
    if (caliq_variant_is_text(value_)) return std::string(static_cast<const char*>(data()), size());
    switch (type()) {
      case CALI_TYPE_INV: return "";
      case CALI_TYPE_BOOL: return to_bool() ? "true" : "false";
      case CALI_TYPE_INT: return std::to_string(to_int64());
      case CALI_TYPE_DOUBLE: return std::to_string(to_double());
      case CALI_TYPE_TYPE: return cali_type2string(value_.value.v_type);
      default: return std::to_string(to_uint());
    }
  }

  friend bool operator==(const Variant& a, const Variant& b) {
    return cali_variant_eq(a.value_, b.value_);
  }
  friend bool operator!=(const Variant& a, const Variant& b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& out, const Variant& variant) {
    return out << variant.to_string();
  }

 private:
  cali_variant_t value_;
};

}  // namespace cali
// NOLINTEND(google-explicit-constructor)

#endif

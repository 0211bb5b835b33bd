#ifndef CALIQ_CALI_VARIANT_H
#define CALIQ_CALI_VARIANT_H

#include <string.h>

#include "cali_types.h"

/* A value of any type. It points at text and does not own it. */
typedef struct {
  uint64_t type_and_size; /* the type in the lowest byte, the size of text in the upper half */
  union {
    uint64_t v_uint;
    bool v_bool;
    double v_double;
    int64_t v_int;
    cali_attr_type v_type;
    void* unmanaged_ptr;
    const void* unmanaged_const_ptr;
  } value;
} cali_variant_t;

#define CALIQ_INLINE static inline __attribute__((unused))

CALIQ_INLINE cali_variant_t cali_make_empty_variant(void) {
  const cali_variant_t empty = {0, {0}};
  return empty;
}

#define CALIQ_MAKER_(suffix, c_type, type, member)                            \
  CALIQ_INLINE cali_variant_t cali_make_variant_from_##suffix(c_type value) { \
    cali_variant_t variant = {type, {0}};                                     \
    variant.value.member = value;                                             \
    return variant;                                                           \
  }
CALIQ_MAKER_(bool, bool, CALI_TYPE_BOOL, v_bool)
CALIQ_MAKER_(int, int, CALI_TYPE_INT, v_int)
CALIQ_MAKER_(int64, int64_t, CALI_TYPE_INT, v_int)
CALIQ_MAKER_(uint, uint64_t, CALI_TYPE_UINT, v_uint)
CALIQ_MAKER_(double, double, CALI_TYPE_DOUBLE, v_double)
CALIQ_MAKER_(type, cali_attr_type, CALI_TYPE_TYPE, v_type)
CALIQ_MAKER_(ptr, void*, CALI_TYPE_PTR, unmanaged_ptr)
#undef CALIQ_MAKER_

/* From `size` bytes of text, or from the number that is stored at `data`. */
CALIQ_INLINE cali_variant_t cali_make_variant(cali_attr_type type, const void* data, size_t size) {
  cali_variant_t variant = {(uint64_t)type, {0}};
  if (!data) return cali_make_empty_variant();
  if (type == CALI_TYPE_STRING || type == CALI_TYPE_USR) {
    variant.type_and_size |= (uint64_t)size << 32;
    variant.value.unmanaged_const_ptr = data;
  } else if (type == CALI_TYPE_PTR) {
    variant.value.unmanaged_const_ptr = data;
  } else if (type == CALI_TYPE_INT && size == sizeof(int)) {
    variant.value.v_int = *(const int*)data;
  } else if (type == CALI_TYPE_DOUBLE && size == sizeof(float)) {
    variant.value.v_double = (double)*(const float*)data;
  } else {
    memcpy(&variant.value, data, size < sizeof variant.value ? size : sizeof variant.value);
  }
  return variant;
}

CALIQ_INLINE cali_variant_t cali_make_variant_from_string(const char* text) {
  return cali_make_variant(CALI_TYPE_STRING, text, text ? strlen(text) : 0);
}

CALIQ_INLINE bool cali_variant_is_empty(cali_variant_t variant) {
  return variant.type_and_size == 0;
}

CALIQ_INLINE cali_attr_type cali_variant_get_type(cali_variant_t variant) {
  return (cali_attr_type)(variant.type_and_size & 0xFF);
}

CALIQ_INLINE bool caliq_variant_is_text(cali_variant_t variant) {
  const cali_attr_type type = cali_variant_get_type(variant);
  return type == CALI_TYPE_STRING || type == CALI_TYPE_USR;
}

CALIQ_INLINE size_t cali_variant_get_size(cali_variant_t variant) {
  if (cali_variant_is_empty(variant)) return 0;
  return caliq_variant_is_text(variant) ? variant.type_and_size >> 32 : sizeof variant.value;
}

CALIQ_INLINE const void* cali_variant_get_data(const cali_variant_t* variant) {
  return caliq_variant_is_text(*variant) || variant->type_and_size == CALI_TYPE_PTR
             ? variant->value.unmanaged_const_ptr
             : &variant->value;
}

CALIQ_INLINE void* cali_variant_get_ptr(cali_variant_t variant) {
  return variant.type_and_size == CALI_TYPE_PTR ? variant.value.unmanaged_ptr : NULL;
}

/* Each converts a number, and sets `*ok`, if given, to whether the variant held one. */
#define CALIQ_CONVERTER_(suffix, c_type)                                                       \
  CALIQ_INLINE c_type cali_variant_to_##suffix(cali_variant_t variant, bool* ok) {             \
    const bool is_number = !cali_variant_is_empty(variant) && !caliq_variant_is_text(variant); \
    if (ok) *ok = is_number;                                                                   \
    if (variant.type_and_size == CALI_TYPE_DOUBLE) return (c_type)variant.value.v_double;      \
    if (variant.type_and_size == CALI_TYPE_INT) return (c_type)variant.value.v_int;            \
    return (c_type)(is_number ? variant.value.v_uint : 0);                                     \
  }
CALIQ_CONVERTER_(bool, bool)
CALIQ_CONVERTER_(int, int)
CALIQ_CONVERTER_(int64, int64_t)
CALIQ_CONVERTER_(uint, uint64_t)
CALIQ_CONVERTER_(double, double)
#undef CALIQ_CONVERTER_

CALIQ_INLINE bool cali_variant_eq(cali_variant_t a, cali_variant_t b) {
  return a.type_and_size == b.type_and_size &&
         (caliq_variant_is_text(a)
              ? memcmp(a.value.unmanaged_const_ptr, b.value.unmanaged_const_ptr,
                       cali_variant_get_size(a)) == 0
              : a.value.v_uint == b.value.v_uint);
}

#endif

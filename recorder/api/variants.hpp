#pragma once

// Between the API's values and the engine's.

#include <caliper/common/cali_variant.h>

#include "recorder/core/thread.hpp"

namespace caliq::recorder {

inline Type type_of(cali_attr_type type) {
  return type > CALI_TYPE_INV && type <= CALI_MAXTYPE ? static_cast<Type>(type - 1) : Type::none;
}

inline cali_attr_type api_type_of(Type type) {
  return type == Type::none ? CALI_TYPE_INV
                            : static_cast<cali_attr_type>(static_cast<int>(type) + 1);
}

/// In its own type, with text in the catalog.
Value as_given(Thread& thread, cali_variant_t variant);

/// In the key's type, with text in the catalog. Throws an Error if that cannot hold it.
Value to_value(Thread& thread, const Key& key, cali_variant_t variant);

cali_variant_t to_variant(Value value);

/// These throw an Error for an id or a pointer that the API cannot take.
const Key& key_of(cali_id_t id);
std::string_view required(const char* text, const char* what);

/// Attributes with their values, from the two arrays that the API takes.
std::vector<std::pair<const Key*, Value>> to_entries(Thread& thread, int count,
                                                     const cali_id_t* ids,
                                                     const cali_variant_t* values);

}  // namespace caliq::recorder

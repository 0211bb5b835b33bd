#include <caliper/cali_annotations.h>

#include <caliq/error.hpp>

#include "recorder/api/variants.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/runtime.hpp"

namespace caliq::recorder {
namespace {

[[gnu::noinline]] void put_slowly(Op op, cali_id_t attribute, cali_variant_t value) {
  guarded([&] {
    Thread& thread = this_thread();
    try {
      const Key& key = key_of(attribute);
      thread.put(op, key, to_value(thread, key, value));
    } catch (const Error& error) {
      say_of_annotation(error.what());
    }
  });
}

[[gnu::always_inline]] inline void put(Op op, cali_id_t attribute, cali_variant_t variant) {
  Thread* thread = current_thread;
  const Key* key = Registry::find(attribute);
  const Value value{type_of(cali_variant_get_type(variant)), variant.value.v_uint};
  if (thread != nullptr && key != nullptr && is_number(value.type) &&
      key->held_type == value.type &&
      (op == Op::begin ? thread->try_change<Op::begin>(*key, value)
                       : thread->try_change<Op::set>(*key, value))) [[likely]]
    return;
  put_slowly(op, attribute, variant);
}

const Key* key_named(const char* name) {
  const Key*& key = this_thread().known_key(required(name, "the name of an attribute"));
  if (key == nullptr) key = registry().find(name);
  return key;
}

void put_by_name(Op op, const char* name, cali_variant_t value) {
  const cali_id_t id = cali_create_attribute(name, cali_variant_get_type(value), 0);
  if (id != CALI_INV_ID) put(op, id, value);
}

/// The value keeps its own type, even if the name is already that of an attribute.
void set_global(const char* name, cali_variant_t variant) {
  guarded([&] {
    const Value value = as_given(this_thread(), variant);
    const Key& key =
        registry().define(required(name, "the name of a global"), value.type,
                          property::global | property::skip_events | CALI_ATTR_SCOPE_PROCESS);
    registry().set_global(key.name, value);
  });
}

}  // namespace
}  // namespace caliq::recorder

using namespace caliq;
using namespace caliq::recorder;

void cali_init() {
  guarded(start);
}

int cali_is_initialized() {
  return has_started() ? 1 : 0;
}

const char* cali_caliper_version() {
  return CALIPER_VERSION;
}

const char* cali_type2string(cali_attr_type type) {
  return type_of(type) != Type::none ? name_of(type_of(type)).data() : "inv";
}

cali_attr_type cali_string2type(const char* name) {
  return guarded(CALI_TYPE_INV, [&] {
    const auto cell = parse_cell(Type::type, required(name, "the name of a type"));
    return cell ? api_type_of(static_cast<Type>(*cell)) : CALI_TYPE_INV;
  });
}

cali_id_t cali_create_attribute(const char* name, cali_attr_type type, int properties) {
  return cali_create_attribute_with_metadata(name, type, properties, 0, nullptr, nullptr);
}

cali_id_t cali_create_attribute_with_metadata(const char* name, cali_attr_type type, int properties,
                                              int count, const cali_id_t attributes[],
                                              const cali_variant_t values[]) {
  return guarded(cali_id_t{CALI_INV_ID}, [&] {
    if (const Key* known = key_named(name)) return known->id;
    return registry()
        .define(name, type_of(type), properties,
                to_entries(this_thread(), count, attributes, values))
        .id;
  });
}

cali_id_t cali_make_loop_iteration_attribute(const char* loop) {
  if (const Key* key = current_thread != nullptr ? current_thread->known_iterations(loop) : nullptr)
    return key->id;
  return guarded(cali_id_t{CALI_INV_ID}, [&] {
    return this_thread().iterations_of(required(loop, "the name of a loop").data()).id;
  });
}

cali_id_t cali_find_attribute(const char* name) {
  return guarded(cali_id_t{CALI_INV_ID}, [&] {
    const Key* key = key_named(name);
    return key != nullptr ? key->id : CALI_INV_ID;
  });
}

const char* cali_attribute_name(cali_id_t attribute) {
  cali_init();
  const Key* key = Registry::find(attribute);
  return key != nullptr ? key->name.c_str() : nullptr;
}

cali_attr_type cali_attribute_type(cali_id_t attribute) {
  return cali_attribute_name(attribute) != nullptr ? api_type_of(key_of(attribute).type())
                                                   : CALI_TYPE_INV;
}

int cali_attribute_properties(cali_id_t attribute) {
  return cali_attribute_name(attribute) != nullptr
             ? static_cast<int>(key_of(attribute).attribute->properties)
             : 0;
}

void caliq_begin(cali_id_t attribute, cali_variant_t value) {
  put(Op::begin, attribute, value);
}

void caliq_set(cali_id_t attribute, cali_variant_t value) {
  put(Op::set, attribute, value);
}

void cali_begin(cali_id_t attribute) {
  put(Op::begin, attribute, cali_make_variant_from_bool(true));
}

void cali_set(cali_id_t attribute, const void* value, size_t size) {
  put(Op::set, attribute, cali_make_variant(cali_attribute_type(attribute), value, size));
}

void cali_begin_byname(const char* attribute) {
  put_by_name(Op::begin, attribute, cali_make_variant_from_bool(true));
}

void cali_end_byname(const char* attribute) {
  guarded([&] {
    const Key* key = key_named(attribute);
    if (key == nullptr)
      return report_repair(
          nullptr, std::string("the end of ") + attribute + " is ignored, since it never began");
    this_thread().end(*key, nullptr, nullptr);
  });
}

cali_variant_t cali_get(cali_id_t attribute) {
  return guarded(cali_make_empty_variant(), [&] {
    Thread& thread = this_thread();
    thread.synchronise();
    const Key* key = Registry::find(attribute);
    return to_variant(key != nullptr ? thread.get(*key) : Value());
  });
}

#define CALIQ_DEFINE_SETTERS(suffix, type)                                     \
  void cali_set_##suffix(cali_id_t attribute, type value) {                    \
    put(Op::set, attribute, cali_make_variant_from_##suffix(value));           \
  }                                                                            \
  void cali_begin_##suffix##_byname(const char* attribute, type value) {       \
    put_by_name(Op::begin, attribute, cali_make_variant_from_##suffix(value)); \
  }                                                                            \
  void cali_set_##suffix##_byname(const char* attribute, type value) {         \
    put_by_name(Op::set, attribute, cali_make_variant_from_##suffix(value));   \
  }                                                                            \
  void cali_set_global_##suffix##_byname(const char* attribute, type value) {  \
    set_global(attribute, cali_make_variant_from_##suffix(value));             \
  }
CALIQ_FOR_EACH_TYPE(CALIQ_DEFINE_SETTERS)

// cali_begin_string is with the regions.
#define CALIQ_DEFINE_BEGIN(suffix, type)                               \
  void cali_begin_##suffix(cali_id_t attribute, type value) {          \
    put(Op::begin, attribute, cali_make_variant_from_##suffix(value)); \
  }
CALIQ_DEFINE_BEGIN(int, int)
CALIQ_DEFINE_BEGIN(int64, int64_t)
CALIQ_DEFINE_BEGIN(uint, uint64_t)
CALIQ_DEFINE_BEGIN(double, double)

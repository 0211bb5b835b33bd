#ifndef CALIQ_CALI_ANNOTATIONS_H
#define CALIQ_CALI_ANNOTATIONS_H

/* Regions, attributes and globals. Any thread may call these at any time. They copy the text that
 * they are given, and report misuse on standard error. Names that begin with `caliq_` are not
 * in Caliper. */

#include "common/cali_variant.h"

/* The attributes that exist from the start. */
enum { CALIQ_REGION, CALIQ_LOOP, CALIQ_PHASE, CALIQ_COMM_REGION };
static const cali_id_t cali_region_attr_id __attribute__((unused)) = CALIQ_REGION;
static const cali_id_t cali_loop_attr_id __attribute__((unused)) = CALIQ_LOOP;
static const cali_id_t cali_phase_attr_id __attribute__((unused)) = CALIQ_PHASE;

/* clang-format off */
CALIQ_BEGIN_C

/* Reads the configuration now; the first annotation would do so too. */
CALIQ_API void cali_init(void) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API int cali_is_initialized(void) CALIQ_OR(0)
CALIQ_API const char* cali_caliper_version(void) CALIQ_OR(CALIPER_VERSION)

/* Regions nest, and each ends on the thread that began it. */
CALIQ_API void cali_begin_region(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_end_region(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_begin_phase(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_end_phase(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_begin_comm_region(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_end_comm_region(const char* name) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API const char* cali_get_current_region_or(const char* otherwise) CALIQ_OR(otherwise)

/* Ends the innermost value of an attribute. `name`, if given, is the value that it should have,
 * and `where` the source line for the message if it does not. */
CALIQ_API void caliq_end(const char* name, const char* where, cali_id_t attribute) CALIQ_OR(CALIQ_NOTHING)

/* Where the name is taken, these give the existing attribute. */
CALIQ_API cali_id_t cali_create_attribute(const char* name, cali_attr_type type, int properties) CALIQ_OR(CALI_INV_ID)
CALIQ_API cali_id_t cali_create_attribute_with_metadata(const char* name, cali_attr_type type, int properties,
    int count, const cali_id_t attributes[], const cali_variant_t values[]) CALIQ_OR(CALI_INV_ID)
CALIQ_API cali_id_t cali_make_loop_iteration_attribute(const char* loop) CALIQ_OR(CALI_INV_ID)

CALIQ_API cali_id_t cali_find_attribute(const char* name) CALIQ_OR(CALI_INV_ID)
CALIQ_API const char* cali_attribute_name(cali_id_t attribute) CALIQ_OR(NULL)
CALIQ_API cali_attr_type cali_attribute_type(cali_id_t attribute) CALIQ_OR(CALI_TYPE_INV)
CALIQ_API int cali_attribute_properties(cali_id_t attribute) CALIQ_OR(0)

/* `begin` puts a value on top of the attribute's others, `set` replaces the top one, and `end`
 * takes it off. A value of another type than the attribute's is converted. */
CALIQ_API void caliq_begin(cali_id_t attribute, cali_variant_t value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void caliq_set(cali_id_t attribute, cali_variant_t value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_begin(cali_id_t attribute) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_set(cali_id_t attribute, const void* value, size_t size) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_end(cali_id_t attribute) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_begin_byname(const char* attribute) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_end_byname(const char* attribute) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API cali_variant_t cali_get(cali_id_t attribute) CALIQ_OR(cali_make_empty_variant())

/* For each type: cali_begin_int, cali_set_int, cali_begin_int_byname, cali_set_int_byname and
 * cali_set_global_int_byname. The forms by name create the attribute if need be. */
#define CALIQ_FOR_EACH_TYPE(apply) \
  apply(int, int) apply(int64, int64_t) apply(uint, uint64_t) apply(double, double) apply(string, const char*)
#define CALIQ_DECLARE_(suffix, type) \
  CALIQ_API void cali_begin_##suffix(cali_id_t attribute, type value) CALIQ_OR(CALIQ_NOTHING) \
  CALIQ_API void cali_set_##suffix(cali_id_t attribute, type value) CALIQ_OR(CALIQ_NOTHING) \
  CALIQ_API void cali_begin_##suffix##_byname(const char* attribute, type value) CALIQ_OR(CALIQ_NOTHING) \
  CALIQ_API void cali_set_##suffix##_byname(const char* attribute, type value) CALIQ_OR(CALIQ_NOTHING) \
  CALIQ_API void cali_set_global_##suffix##_byname(const char* attribute, type value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_FOR_EACH_TYPE(CALIQ_DECLARE_)
#undef CALIQ_DECLARE_

CALIQ_END_C
/* clang-format on */

#endif

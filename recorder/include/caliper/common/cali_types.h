#ifndef CALIQ_CALI_TYPES_H
#define CALIQ_CALI_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../caliper-config.h"

/* Of an attribute or a channel. */
typedef uint64_t cali_id_t;
#define CALI_INV_ID 0xFFFFFFFFFFFFFFFF

typedef enum {
  CALI_TYPE_INV,
  CALI_TYPE_USR,
  CALI_TYPE_INT,
  CALI_TYPE_UINT,
  CALI_TYPE_STRING,
  CALI_TYPE_ADDR,
  CALI_TYPE_DOUBLE,
  CALI_TYPE_BOOL,
  CALI_TYPE_TYPE,
  CALI_TYPE_PTR
} cali_attr_type;
#define CALI_MAXTYPE CALI_TYPE_PTR

typedef enum {
  CALI_ATTR_DEFAULT = 0,
  CALI_ATTR_ASVALUE = 1,
  CALI_ATTR_NOMERGE = 2,
  CALI_ATTR_SCOPE_PROCESS = 12, /* every thread's records carry the value */
  CALI_ATTR_SCOPE_THREAD = 20,
  CALI_ATTR_SCOPE_TASK = 24,
  CALI_ATTR_SKIP_EVENTS = 64, /* a change makes no record */
  CALI_ATTR_HIDDEN = 128,
  CALI_ATTR_NESTED = 256, /* part of the path */
  CALI_ATTR_GLOBAL = 512, /* describes the whole run */
  CALI_ATTR_UNALIGNED = 1024,
  CALI_ATTR_AGGREGATABLE = 2048, /* profiles keep its minimum, maximum, sum and mean */
  CALI_ATTR_LEVEL_1 = 1 << 16,
  CALI_ATTR_LEVEL_2 = 2 << 16,
  CALI_ATTR_LEVEL_3 = 3 << 16,
  CALI_ATTR_LEVEL_4 = 4 << 16,
  CALI_ATTR_LEVEL_5 = 5 << 16,
  CALI_ATTR_LEVEL_6 = 6 << 16,
  CALI_ATTR_LEVEL_7 = 7 << 16
} cali_attr_properties;
#define CALI_ATTR_LEVEL_0 0
#define CALI_ATTR_LEVEL_MASK (7 << 16)
#define CALI_ATTR_SCOPE_MASK 60

/* clang-format off */
CALIQ_BEGIN_C
CALIQ_API const char* cali_type2string(cali_attr_type type) CALIQ_OR("inv")
CALIQ_API cali_attr_type cali_string2type(const char* name) CALIQ_OR(CALI_TYPE_INV)
CALIQ_END_C
/* clang-format on */

#endif

#ifndef CALIQ_WRAP_CONFIG_MANAGER_H
#define CALIQ_WRAP_CONFIG_MANAGER_H

/* The C form of cali::ConfigManager. One manager is for one thread at a time. */

#include "cali_channels.h"

typedef struct s_cali_SHROUD_capsule_data {
  void* addr;
  int idtor;
} cali_SHROUD_capsule_data;

/* Text at `addr.ccharp`, of `elem_len` bytes and a NUL. Free it through `cxx`. */
typedef struct s_cali_SHROUD_array {
  cali_SHROUD_capsule_data cxx;
  union {
    const void* base;
    const char* ccharp;
  } addr;
  int type;
  size_t elem_len;
  size_t size;
  int rank;
  long shape[7];
} cali_SHROUD_array;

typedef struct s_cali_ConfigManager {
  void* addr;
  int idtor;
} cali_ConfigManager;

/* What `caliq_ConfigManager_ask` can do with its argument. Each answers with pairs of texts. */
typedef enum {
  CALIQ_ASK_CHANNELS,            /* for a configuration: a null key and a name, then its settings */
  CALIQ_ASK_CHANNELS_AND_EXTRAS, /* the same, after the pairs that are no recipe and no option */
  CALIQ_ASK_CHECK,               /* "error" and the message, if the configuration has one */
  CALIQ_ASK_CHECK_WITH_EXTRAS,
  CALIQ_ASK_SUMMARIES, /* each recipe's name and one line on it */
  CALIQ_ASK_MANUALS    /* each recipe's name and its options */
} caliq_question;
typedef void (*caliq_pair_fn)(void* context, const char* key, const char* value);

/* clang-format off */
CALIQ_BEGIN_C

CALIQ_API cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self) CALIQ_OR(self)
CALIQ_API void cali_ConfigManager_delete(cali_ConfigManager* self) CALIQ_OR(CALIQ_NOTHING)

CALIQ_API void cali_ConfigManager_add(cali_ConfigManager* self, const char* config) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_load(cali_ConfigManager* self, const char* path) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_add_config_spec(cali_ConfigManager* self, const char* json) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_add_option_spec(cali_ConfigManager* self, const char* json) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* option,
    const char* value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_set_default_parameter_for_config(cali_ConfigManager* self,
    const char* recipe, const char* option, const char* value) CALIQ_OR(CALIQ_NOTHING)

CALIQ_API bool cali_ConfigManager_error(cali_ConfigManager* self) CALIQ_OR(false)
CALIQ_API const char* caliq_ConfigManager_error_msg(cali_ConfigManager* self) CALIQ_OR("")
CALIQ_API void cali_ConfigManager_error_msg_bufferify(cali_ConfigManager* self, cali_SHROUD_array* message) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_SHROUD_memory_destructor(cali_SHROUD_capsule_data* capsule) CALIQ_OR(CALIQ_NOTHING)

CALIQ_API void cali_ConfigManager_start(cali_ConfigManager* self) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_stop(cali_ConfigManager* self) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_ConfigManager_flush(cali_ConfigManager* self) CALIQ_OR(CALIQ_NOTHING)

/* What the C++ class is built on. */
CALIQ_API void caliq_ConfigManager_ask(cali_ConfigManager* self, caliq_question question,
    const char* argument, caliq_pair_fn receive, void* context) CALIQ_OR(CALIQ_NOTHING)

CALIQ_END_C
/* clang-format on */

#endif

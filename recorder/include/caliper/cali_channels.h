#ifndef CALIQ_CALI_CHANNELS_H
#define CALIQ_CALI_CHANNELS_H

/* Channels: each records and writes on its own, by settings such as CALI_SERVICES_ENABLE. */

#include "cali_definitions.h"
#include "common/cali_variant.h"

typedef struct caliq_configset* cali_configset_t;

/* Receives text, which lasts until it returns. */
typedef void (*caliq_text_fn)(void* context, const char* text, size_t size);
typedef void (*caliq_time_fn)(void* context, const char* region, double seconds);

/* clang-format off */
CALIQ_BEGIN_C

/* Settings of the default channel, for use before the first annotation. The environment overrides
 * what is preset, and not what is set. */
CALIQ_API void cali_config_preset(const char* key, const char* value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_config_set(const char* key, const char* value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_config_allow_read_env(int allow) CALIQ_OR(CALIQ_NOTHING)

/* `pairs` may be null; else it ends with a null key. */
CALIQ_API cali_configset_t cali_create_configset(const char* pairs[][2]) CALIQ_OR(NULL)
CALIQ_API void cali_configset_set(cali_configset_t settings, const char* key, const char* value) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_delete_configset(cali_configset_t settings) CALIQ_OR(CALIQ_NOTHING)

/* Gives CALI_INV_ID, and says why, if the settings are wrong or the output cannot be written. */
CALIQ_API cali_id_t cali_create_channel(const char* name, int flags, cali_configset_t settings) CALIQ_OR(CALI_INV_ID)
CALIQ_API void cali_delete_channel(cali_id_t channel) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_activate_channel(cali_id_t channel) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_deactivate_channel(cali_id_t channel) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API int cali_channel_is_active(cali_id_t channel) CALIQ_OR(0)
CALIQ_API cali_variant_t cali_channel_get(cali_id_t channel, cali_id_t attribute) CALIQ_OR(cali_make_empty_variant())

/* Writes the output. `cali_flush` does so for the channels that the environment configured. */
CALIQ_API void cali_channel_flush(cali_id_t channel, int options) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_flush(int options) CALIQ_OR(CALIQ_NOTHING)

/* The same, but reports merge the ranks of the MPI_Comm that `communicator` points to. They
 * go to `receive` in place of their outputs, unless that is null. */
CALIQ_API void caliq_channel_flush_among(cali_id_t channel, const void* communicator,
    caliq_text_fn receive, void* context) CALIQ_OR(CALIQ_NOTHING)

/* Does what the end of the program would, for a process that is about to call `_exit`. */
CALIQ_API void caliq_finish(void) CALIQ_OR(CALIQ_NOTHING)

/* Records the calling thread's state now, with these values added. */
CALIQ_API void cali_push_snapshot(int scope, int count, const cali_id_t attributes[],
    const cali_variant_t values[]) CALIQ_OR(CALIQ_NOTHING)
CALIQ_API void cali_channel_push_snapshot(cali_id_t channel, int scope, int count,
    const cali_id_t attributes[], const cali_variant_t values[]) CALIQ_OR(CALIQ_NOTHING)

CALIQ_API void caliq_channel_clear(cali_id_t channel) CALIQ_OR(CALIQ_NOTHING)

/* Runs CalQL over what a channel holds. */
CALIQ_API void caliq_channel_query(cali_id_t channel, const char* query, int options,
    caliq_text_fn receive, void* context) CALIQ_OR(CALIQ_NOTHING)

/* Reports a profile's seconds by the values of `attribute`, or of any nested one if that is
 * empty. `totals` gets the time inside those regions, and all time. */
CALIQ_API void caliq_channel_region_times(cali_id_t channel, const char* attribute, int inclusive,
    caliq_time_fn receive, void* context, double totals[2]) CALIQ_OR(CALIQ_NOTHING)

CALIQ_END_C
/* clang-format on */

#endif

#ifndef CALIQ_CALI_DEFINITIONS_H
#define CALIQ_CALI_DEFINITIONS_H

typedef enum {
  CALI_SCOPE_PROCESS = 1,
  CALI_SCOPE_THREAD = 2,
  CALI_SCOPE_TASK = 4,
  CALI_SCOPE_CHANNEL = 8
} cali_context_scope_t;

typedef enum {
  CALI_FLUSH_CLEAR_BUFFERS = 1 /* the next flush covers only what happens after this one */
} cali_flush_opt;

typedef enum {
  CALI_CHANNEL_LEAVE_INACTIVE = 1,
  CALI_CHANNEL_ALLOW_READ_ENV = 2 /* CALI_* variables fill in what the settings leave out */
} cali_channel_opt;

#endif

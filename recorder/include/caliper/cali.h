#ifndef CALIQ_CALI_H
#define CALIQ_CALI_H

/* All that an annotated program needs, in C99 or C++11. */

#include "cali_annotations.h"
#include "cali_channels.h"
#include "cali_macros.h"

#ifdef __cplusplus
#include "ChannelController.h"
#endif

#endif

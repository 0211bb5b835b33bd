#ifndef CALIQ_CALI_MANAGER_H
#define CALIQ_CALI_MANAGER_H

#include "wrapConfigManager.h"

#ifdef __cplusplus
#include "ConfigManager.h"
#endif

#endif

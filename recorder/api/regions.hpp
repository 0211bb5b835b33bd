#pragma once

#include "recorder/core/registry.hpp"

namespace caliq::recorder {

/// As quick as a region, for any nested attribute of text.
void begin_nested(const char* name, const Key& key);
void end_nested(const char* name, const Key& key);

}  // namespace caliq::recorder

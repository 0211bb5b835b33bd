#pragma once

#include "recorder/core/clock.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {

/// As quick as a region, for any nested attribute of text.
void begin_nested(const char* name, const Key& key);
/// `now` is 0 if the clock has not been read.
void end_nested(const char* name, const Key& key, Tick now);

}  // namespace caliq::recorder

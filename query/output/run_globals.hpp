#pragma once

#include <optional>
#include <string>

#include "format/context.hpp"

namespace caliq {

/// The innermost value of a run's global; none if it has no such global.
Value global_of(const Run& run, std::string_view name);

/// When the run's `time.offset.ns` was 0, in nanoseconds since 1970, if it says.
std::optional<std::int64_t> start_of(const Run& run);

/// Its global `component`, or the default.
std::string component_of(const Run& run);

}  // namespace caliq

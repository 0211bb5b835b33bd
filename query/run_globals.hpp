#pragma once

#include <optional>
#include <string>

#include <map>
#include <span>
#include <string_view>
#include <vector>
#include "format/context.hpp"

namespace caliq {

/// The innermost value of a run's global; none if it has no such global.
Value global_of(const Run& run, std::string_view name);

/// When the run's `time.offset.ns` was 0, in nanoseconds since 1970, if it says.
std::optional<std::int64_t> start_of(const Run& run);

/// Its global `component`, or the default.
std::string component_of(const Run& run);

/// The values that some runs have for one global.
struct GlobalValues {
  Name name;
  std::vector<Value> distinct;  ///< sorted
  std::size_t runs = 0;         ///< that have it
};

/// By name. Of a global with several levels, the innermost counts.
std::map<std::string_view, GlobalValues> survey_globals(std::span<const Run> runs);

/// Those that differ among the runs, or that some lack, by name.
std::vector<Name> varying_globals(std::span<const Run> runs);

}  // namespace caliq

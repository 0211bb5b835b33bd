#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "format/context.hpp"

namespace caliq {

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

#pragma once

#include <string>
#include <string_view>

namespace caliq {

/// Whether `name` starts as the C++ ABI's symbols do.
inline bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z");
}

/// A C++ symbol as its source spells it; any other text as it is.
std::string demangle(std::string_view name);

}  // namespace caliq

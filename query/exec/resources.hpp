#pragma once

#include <cstddef>

namespace caliq {

/// The cores that this process may use, by its affinity mask and its control group's quota.
unsigned usable_cores();

/// The bytes that this process may use, by the machine, its control group and its resource limits.
std::size_t usable_memory();

}  // namespace caliq

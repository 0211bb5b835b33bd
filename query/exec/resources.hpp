#pragma once

#include <cstddef>

namespace caliq {

struct Resources {
  unsigned cores = 1;
  std::size_t memory = 0;  ///< in bytes
};

/// What this process may use, by the machine, its affinity mask, its control group and its limits.
Resources usable_resources();

}  // namespace caliq

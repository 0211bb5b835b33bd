#pragma once

#include <string>
#include <vector>

namespace caliq {

/// What a launcher such as mpirun changes for a tool.
struct Launch {
  unsigned sharing_cores = 1;   ///< the processes that may run on this one's cores, itself included
  unsigned sharing_memory = 1;  ///< and those on its machine
  bool is_relayed = false;  ///< standard output may be a terminal that only leads to the launcher
  std::vector<std::string> usual_paths = {};  ///< if any, they take the place of standard input
};

}  // namespace caliq

#pragma once

namespace caliq {

/// What a launcher such as mpirun changes for a tool.
struct Neighbours {
  unsigned sharing_cores = 1;   ///< the processes that may run on this one's cores, itself included
  unsigned sharing_memory = 1;  ///< and those on its machine
  bool is_relayed = false;  ///< standard output may be a terminal that only leads to the launcher
};

}  // namespace caliq

#pragma once

#include <vector>

#include "query/query.hpp"

namespace caliq {

struct StatOptions {
  ReadOptions read = {};
  bool shows_reuse = false;
  bool verifies =
      false;  ///< read every value and check every checksum; a cut file is then an error
};

/// Prints what cali-stat prints: how many records, nodes and values the inputs hold.
void print_statistics(std::vector<Input> inputs, Output& output, const StatOptions& options = {});

}  // namespace caliq

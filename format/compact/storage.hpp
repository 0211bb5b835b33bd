#pragma once

#include <vector>

#include "format/compact/stored_block.hpp"

namespace caliq::compact {

/// Accounts for every byte of a block that was bound.
void add_storage(const BlockHeader& header, const StoredBlock& block,
                 std::vector<Storage>& storage);

}  // namespace caliq::compact

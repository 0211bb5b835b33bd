#pragma once

// The section that says which of a block's records belong to which run, and what each run's name
// and globals are. Queries that ask for neither leave it unread.

#include <span>
#include <vector>

#include "format/compact/block.hpp"
#include "format/compact/node_table.hpp"

namespace caliq::compact {

/// The attributes that the runs' globals use, each once.
std::vector<const Attribute*> global_attributes(std::span<const Block::Piece> pieces);

/// `nodes` has written the block's own nodes already.
void put_runs(std::span<const Block::Piece> pieces, NodeTableWriter& nodes, Buffer& out);

/// Appends the nodes of the globals to `nodes`, which holds the block's own.
std::vector<Block::Piece> read_runs(std::string_view content, std::uint32_t rows,
                                    Catalog::Editor& editor, NodeSieve& sieve,
                                    std::vector<SiftedNode>& nodes);

}  // namespace caliq::compact

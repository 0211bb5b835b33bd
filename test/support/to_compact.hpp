#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace caliq::test {

struct CompactFile {
  std::string bytes;
  std::vector<std::size_t> block_ends;        ///< offsets
  std::vector<std::size_t> records_by_block;  ///< how many there are up to each end
};

/// Text .cali in the compact encoding, with a block for every `block_records` records. If it
/// `describes_early`, each block has the globals of the run that it leaves unfinished.
CompactFile to_compact(const std::string& text, std::size_t block_records,
                       bool describes_early = false);

/// A file of one block, with right checksums, around a head that may hold anything.
std::string compact_with_head(const std::string& head, const std::string& body = {});

}  // namespace caliq::test

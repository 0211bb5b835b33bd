#pragma once

#include <optional>
#include <span>

#include "format/compact/block_finder.hpp"
#include "format/compact/stored_block.hpp"
#include "format/inheritance.hpp"

namespace caliq::compact {

/// Follows the runs of one input from block to block, and adds their spans to batches. Call it in
/// the order of the input.
class RunTracker {
 public:
  explicit RunTracker(const Source& source) : source_(source), inheritance_(source.request) {}

  /// For a block that was bound, and whose rows the batch is about to get. `rest` finds the
  /// blocks that follow.
  void add(Batch& batch, Catalog::Editor& editor, const BlockHeader& header, StoredBlock& block,
           const BlockFinder& rest, std::span<const SiftedShape> shapes);

  /// Ends the run that is going, if any, with what is known of it.
  void end_open_run(Batch& batch, Catalog::Editor& editor);

  /// How many runs the file had ended with the last block; known only when salvaging.
  std::uint32_t ended_runs = 0;

 private:
  struct OpenRun {
    std::uint32_t number = 0;
    Run run = {};
    std::optional<const Node*> inherited = {};
  };

  [[nodiscard]] Run named(Run run, Catalog::Editor& editor) const;
  Run look_ahead(Catalog::Editor& editor, const OpenRun& open, BlockFinder rest) const;

  const Source& source_;
  Inheritance inheritance_;
  std::optional<OpenRun> open_;
};

}  // namespace caliq::compact

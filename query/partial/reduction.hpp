#pragma once

#include "query/partial/partial.hpp"
#include "query/partial/peers.hpp"

namespace caliq {

/// Joins the partial results of all ranks on rank 0. States are combined over the tree; records,
/// which that would not make fewer, go straight there.
///
/// Each rank makes one, and calls `contribute` unless it is rank 0. A parent asks for each
/// piece, so none is flooded, and it can give up at any point with no rank left waiting.
class Reduction {
 public:
  Reduction(Peers& peers, bool uses_tree);
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  ~Reduction() { dismiss_children(); }

  /// The partial results of the ranks below this one. They throw the Error that one of those met.
  std::vector<PartialSource> sources();

  /// Sends up what `write` writes, or the error that it throws. It holds up to `patience` bytes
  /// until the parent is ready for them.
  void contribute(std::size_t patience, const std::function<void(Output&)>& write);

 private:
  void dismiss_children();

  Peers& peers_;
  int parent_;
  std::vector<int> children_;
};

/// All of that, for ranks that have bound the same query. Only rank 0 uses `last`.
void reduce(const Job& job, BoundQuery bound, const Supply::Records& records, Stage& last,
            Peers& peers);

}  // namespace caliq

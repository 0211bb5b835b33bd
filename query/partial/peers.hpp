#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caliq {

/// Processes that work together, as MPI's ranks do. Messages between two arrive in order. Calls
/// may wait, may come from any thread, and do not overlap.
class Peers {
 public:
  Peers(int own_rank, int count) : rank(own_rank), size(count) {}
  virtual ~Peers() = default;

  virtual void send(int to, std::string_view message) = 0;
  virtual std::string receive(int from) = 0;

  // The ranks form a binomial tree, in which each subtree is a stretch that starts at its root.
  [[nodiscard]] int parent() const { return rank & (rank - 1); }

  /// In ascending order.
  [[nodiscard]] std::vector<int> children() const;

  // All ranks must call these, and all get the same.
  /// Rank 0's message.
  std::string broadcast(std::string message);
  /// The bits that any rank has set.
  std::uint64_t unite(std::uint64_t bits);

  const int rank;
  const int size;
};

}  // namespace caliq

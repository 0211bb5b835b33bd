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

  // A way to end a long query early, which peers need not have.
  /// Tells the others that this rank has failed.
  virtual void raise_alarm(const std::string& /*error*/) {}
  /// For a rank that is reading: throws the Error of one that has failed. It may overlap any call.
  virtual void check_alarm() {}

  // The ranks form a binomial tree, in which each subtree is a stretch that starts at its root.
  [[nodiscard]] int parent() const { return rank & (rank - 1); }

  /// In ascending order.
  [[nodiscard]] std::vector<int> children() const;

  // All ranks must call these, and all get the same.
  /// Rank 0's message.
  std::string broadcast(std::string message);
  /// The bits that any rank has set.
  std::uint64_t unite(std::uint64_t bits);
  /// Whether all have this hash, as far as 32 of its bits can tell.
  bool agree(std::uint64_t hash);

  const int rank;
  const int size;
};

}  // namespace caliq

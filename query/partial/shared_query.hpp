#pragma once

// One query on all ranks. Rank 0 knows the query and the inputs, and prints; the others serve it.

#include "query/partial/peers.hpp"
#include "query/query.hpp"

namespace caliq {

/// Rank 0's side.
class QueryLeader {
 public:
  /// Files of up to `smallest_cut` bytes are not split between ranks.
  explicit QueryLeader(Peers& peers, std::uint64_t smallest_cut = 1 << 20)
      : peers_(peers), smallest_cut_(smallest_cut) {}
  QueryLeader(const QueryLeader&) = delete;
  QueryLeader& operator=(const QueryLeader&) = delete;

  /// Lets the others go, if they have had no query.
  ~QueryLeader();

  /// As `run_query`; at most once.
  void run(const calql::Query& query, std::vector<Input> inputs, Output& output,
           const QueryOptions& options);

 private:
  Peers& peers_;
  std::uint64_t smallest_cut_;
  bool has_called_ = false;
};

/// Every other rank's side. Its errors and warnings go to rank 0.
void serve_query(Peers& peers);

}  // namespace caliq

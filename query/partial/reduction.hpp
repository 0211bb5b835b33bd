#pragma once

#include "query/partial/partial.hpp"
#include "query/partial/peers.hpp"

namespace caliq {

/// Joins the partial results of all ranks on rank 0. States are combined over the tree; records,
/// which that would not make fewer, go straight there.
///
/// All ranks call it, with the same query. Only rank 0 uses `last`, calls `before_finish` and
/// throws the first Error that any rank has met.
void reduce(
    const Job& job, BoundQuery bound, const Supply::Records& records, Stage& last, Peers& peers,
    const std::function<void()>& before_finish = [] {});

}  // namespace caliq

#pragma once

#include <functional>

#include "query/partial/peers.hpp"

namespace caliq::test {

/// Calls `work` on a thread for each of `count` ranks. Sending waits until the message is received,
/// as MPI may. Throws what rank 0 throws, once all have ended.
void run_on_ranks(int count, const std::function<void(Peers&)>& work);

}  // namespace caliq::test

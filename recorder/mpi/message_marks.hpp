#pragma once

// From the arguments of MPI's calls to a Message in the log. None of these throws.

#include <cstdint>

#include "recorder/core/message.hpp"
#include "recorder/mpi/functions.hpp"

namespace caliq::recorder {

/// What is kept of a communicator, which may be freed before its messages arrive.
struct Group {
  Group() = default;
  explicit Group(MPI_Comm communicator) : is_world(communicator == pmpi.world) {
    pmpi.Comm_size(communicator, &size);
  }

  int size = 0;  ///< 0 if it is not known
  bool is_world = false;
};

/// `type` need not be valid if `count` is 0.
std::int64_t bytes_of(std::int64_t count, MPI_Datatype type);

void mark_sent(std::int64_t bytes, int to, int tag, Group group);
void mark_received(const MPI_Status& status, Group group);
void mark_collective(Message::Kind kind, std::int64_t bytes, int root, Group group);
void mark_transfer(std::int64_t bytes);

}  // namespace caliq::recorder

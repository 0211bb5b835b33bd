#pragma once

// What a record says of a message. None of these throws.

#include <cstdint>
#include <optional>

#include "recorder/mpi/functions.hpp"

namespace caliq::recorder {

/// What is kept of a communicator, which may be freed before its messages arrive.
struct Group {
  explicit Group(MPI_Comm communicator);

  int size = 0;
  bool is_world;
};

/// With Caliper's numbers.
enum class Collective : std::uint8_t { barrier = 1, all_to_all, one_to_all, all_to_one };

/// `type` need not be valid if `count` is 0.
std::int64_t bytes_of(std::int64_t count, MPI_Datatype type);

void mark_sent(std::int64_t bytes, int to, int tag, Group group);
void mark_received(const MPI_Status& status, std::optional<Group> group);
void mark_collective(Collective kind, std::int64_t bytes, std::optional<int> root, Group group);
void mark_transfer(std::int64_t bytes);

}  // namespace caliq::recorder

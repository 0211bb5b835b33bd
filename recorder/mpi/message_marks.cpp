#include "recorder/mpi/message_marks.hpp"

#include "recorder/core/thread.hpp"
#include "recorder/mpi/calls.hpp"

namespace caliq::recorder {
namespace {

[[gnu::always_inline]] inline void mark(Message::Kind kind, std::int64_t bytes, int peer, int tag,
                                        Group group) {
  // A thread without annotations is in no call that is measured.
  if (current_thread == nullptr || is_inside.load(std::memory_order_relaxed)) return;
  if (returned_at == 0) returned_at = ticks();
  current_thread->note({kind, bytes, peer, tag, group.size, group.is_world}, returned_at);
}

}  // namespace

std::int64_t bytes_of(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) pmpi.Type_size_x(type, &size);
  return count * size;
}

void mark_sent(std::int64_t bytes, int to, int tag, Group group) {
  if (to != MPI_PROC_NULL) mark(Message::Kind::sent, bytes, to, tag, group);
}

void mark_received(const MPI_Status& status, Group group) {
  int is_cancelled = 0;
  pmpi.Test_cancelled(&status, &is_cancelled);
  // A persistent request that was not started completes with any source.
  if (is_cancelled != 0 || status.MPI_SOURCE == MPI_PROC_NULL ||
      status.MPI_SOURCE == MPI_ANY_SOURCE)
    return;
  MPI_Count bytes = 0;
  pmpi.Get_elements_x(&status, pmpi.byte, &bytes);
  mark(Message::Kind::received, bytes, status.MPI_SOURCE, status.MPI_TAG, group);
}

void mark_collective(Message::Kind kind, std::int64_t bytes, int root, Group group) {
  mark(kind, bytes, root, 0, group);
}

void mark_transfer(std::int64_t bytes) {
  mark(Message::Kind::transfer, bytes, 0, 0, {});
}

}  // namespace caliq::recorder

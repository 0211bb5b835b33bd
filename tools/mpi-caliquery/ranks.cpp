#include "tools/mpi-caliquery/ranks.hpp"

#include <caliq/error.hpp>

namespace caliq {
namespace {

constexpr std::chrono::milliseconds between_votes{100};
/// For the ranks before the one that failed, whose own faults would be the first.
constexpr std::chrono::seconds time_to_finish{2};

const recorder::MpiFunctions linked_mpi{.Comm_dup = MPI_Comm_dup,
                                        .Comm_free = MPI_Comm_free,
                                        .Comm_set_errhandler = MPI_Comm_set_errhandler,
                                        .Get_count = MPI_Get_count,
                                        .Probe = MPI_Probe,
                                        .Recv = MPI_Recv,
                                        .Send = MPI_Send,

                                        .byte = MPI_BYTE,
                                        .errors_are_fatal = MPI_ERRORS_ARE_FATAL};

}  // namespace

Ranks::Ranks(int own_rank, int count)
    : Peers(own_rank, count), peers_(linked_mpi, MPI_COMM_WORLD, own_rank, count) {}

Ranks::~Ranks() {
  if (rank == 0 && !own_error_) own_error_.emplace();
  while (step_ != Step::alarmed) move_on(true);
}

void Ranks::send(int to, std::string_view message) {
  const std::lock_guard lock(mutex_);
  peers_.send(to, message);
}

std::string Ranks::receive(int from) {
  const std::lock_guard lock(mutex_);
  for (int has_come = 0; has_come == 0; move_on(false))
    MPI_Iprobe(from, MPI_ANY_TAG, peers_.communicator(), &has_come, MPI_STATUS_IGNORE);
  return peers_.receive(from);
}

void Ranks::raise_alarm(const std::string& error) {
  const std::lock_guard lock(mutex_);
  own_error_ = error;
}

void Ranks::check_alarm() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  move_on(false);
  if (step_ == Step::alarmed && (failed_rank_ < rank || Clock::now() - since_ > time_to_finish))
    throw Error(heard_error_.data());
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): a later call completes the request
void Ranks::move_on(bool is_urgent) {
  if (step_ == Step::resting && (is_urgent || Clock::now() - since_ > between_votes)) {
    failed_rank_ = own_error_ ? rank : size;
    MPI_Iallreduce(MPI_IN_PLACE, &failed_rank_, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request_);
    step_ = Step::voting;
  }
  int is_done = 0;
  if (request_ != MPI_REQUEST_NULL) MPI_Test(&request_, &is_done, MPI_STATUS_IGNORE);
  if (is_done == 0) return;
  since_ = Clock::now();
  step_ = step_ == Step::hearing ? Step::alarmed
          : failed_rank_ < size  ? Step::hearing
                                 : Step::resting;
  if (step_ != Step::hearing) return;
  if (own_error_) own_error_->copy(heard_error_.data(), heard_error_.size() - 1);
  MPI_Ibcast(heard_error_.data(), static_cast<int>(heard_error_.size()), MPI_CHAR, failed_rank_,
             MPI_COMM_WORLD, &request_);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace caliq

#include "recorder/mpi/message_marks.hpp"
#include "recorder/mpi/messages.hpp"

namespace caliq::recorder {
namespace {

constexpr auto remote = [](auto, auto count, auto type, auto target, auto...) {
  if (target != MPI_PROC_NULL) mark_transfer(bytes_of(count, type));
};
constexpr auto fetch = [](auto, auto, auto, auto, auto count, auto type, auto target, auto...) {
  remote(nullptr, count, type, target);
};
constexpr auto fetch_one = [](auto, auto, auto type, auto target, auto...) {
  remote(nullptr, 1, type, target);
};
constexpr auto swap_one = [](auto, auto, auto, auto type, auto target, auto...) {
  remote(nullptr, 1, type, target);
};
constexpr auto transfer = [](auto, auto, auto count, auto type, auto...) {
  mark_transfer(bytes_of(count, type));
};
constexpr auto transfer_at = [](auto, auto, auto, auto count, auto type, auto...) {
  mark_transfer(bytes_of(count, type));
};

}  // namespace

void follow_transfers() {
  using F = MpiFunctions;
  follow<remote, &F::Put, &F::Rput, &F::Get, &F::Rget, &F::Accumulate, &F::Raccumulate>();
  follow<fetch, &F::Get_accumulate, &F::Rget_accumulate>();
  follow<fetch_one, &F::Fetch_and_op>();
  follow<swap_one, &F::Compare_and_swap>();
  follow<transfer, &F::File_read, &F::File_read_all, &F::File_read_all_begin, &F::File_read_ordered,
         &F::File_read_ordered_begin, &F::File_read_shared, &F::File_iread, &F::File_iread_all,
         &F::File_iread_shared>();
  follow<transfer_at, &F::File_read_at, &F::File_read_at_all, &F::File_read_at_all_begin,
         &F::File_iread_at, &F::File_iread_at_all>();
  follow<transfer, &F::File_write, &F::File_write_all, &F::File_write_all_begin,
         &F::File_write_ordered, &F::File_write_ordered_begin, &F::File_write_shared,
         &F::File_iwrite, &F::File_iwrite_all, &F::File_iwrite_shared>();
  follow<transfer_at, &F::File_write_at, &F::File_write_at_all, &F::File_write_at_all_begin,
         &F::File_iwrite_at, &F::File_iwrite_at_all>();
}

}  // namespace caliq::recorder

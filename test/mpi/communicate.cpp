// On two ranks: each kind of MPI call, in a region for each way to use it. It fails if a result
// is not what MPI promises, so a wrapper that changes one shows.

#include <caliper/cali-mpi.h>
#include <caliper/cali.h>

#include <array>
#include <cstdio>

namespace {

constexpr int tag = 7;
int own_rank = 0;
int other = 0;
std::array<int, 8> sent{1, 2, 3, 4, 5, 6, 7, 8};
std::array<int, 8> received{};

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "wrong: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void blocking() {
  CALI_CXX_MARK_FUNCTION;
  MPI_Status status{};
  for (const int count : {1, 3}) {
    if (own_rank == 0) MPI_Send(sent.data(), count, MPI_INT, 1, tag, MPI_COMM_WORLD);
    if (own_rank == 1)
      MPI_Recv(received.data(), 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  }
  require(own_rank == 0 || (status.MPI_TAG == tag && received[2] == 3), "the status of a receive");
  MPI_Sendrecv(sent.data(), 2, MPI_INT, other, tag, received.data(), 8, MPI_INT, other, tag,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Ssend(sent.data(), 8, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
}

/// Two receives of 1 and 2 ints, which `complete` must complete.
template <class Complete>
void with_receives(const Complete& complete) {
  std::array<MPI_Request, 3> requests{MPI_REQUEST_NULL};
  std::array<MPI_Request, 2> sends{};
  for (const int i : {0, 1}) {
    MPI_Irecv(&received.at(4 * i), 4, MPI_INT, other, i, MPI_COMM_WORLD, &requests.at(i + 1));
    MPI_Isend(sent.data(), i + 1, MPI_INT, other, i, MPI_COMM_WORLD, &sends.at(i));
  }
  complete(requests.data());
  require(requests[1] == MPI_REQUEST_NULL && requests[2] == MPI_REQUEST_NULL, "a completion");
  MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
}

void waiting() {
  CALI_CXX_MARK_FUNCTION;
  int index = 0;
  int flag = 0;
  std::array<int, 3> indexes{};
  const auto until_done = [](const auto& step) {
    with_receives([&](MPI_Request* all) {
      while (all[1] != MPI_REQUEST_NULL || all[2] != MPI_REQUEST_NULL) step(all);
    });
  };
  using All = MPI_Request*;
  until_done([&](All all) { MPI_Waitall(3, all, MPI_STATUSES_IGNORE); });
  until_done([&](All all) { MPI_Testall(3, all, &flag, MPI_STATUSES_IGNORE); });
  until_done([&](All all) { MPI_Waitany(3, all, &index, MPI_STATUS_IGNORE); });
  until_done([&](All all) { MPI_Testany(3, all, &index, &flag, MPI_STATUS_IGNORE); });
  until_done([&](All all) { MPI_Waitsome(3, all, &index, indexes.data(), MPI_STATUSES_IGNORE); });
  until_done([&](All all) { MPI_Testsome(3, all, &index, indexes.data(), MPI_STATUSES_IGNORE); });
  until_done([&](All all) {
    MPI_Wait(all + 1, MPI_STATUS_IGNORE);
    MPI_Test(all + 2, &flag, MPI_STATUS_IGNORE);
  });
}

void persistent() {
  CALI_CXX_MARK_FUNCTION;
  std::array<MPI_Request, 2> requests{};
  MPI_Recv_init(received.data(), 8, MPI_INT, other, tag, MPI_COMM_WORLD, requests.data());
  MPI_Send_init(sent.data(), 5, MPI_INT, other, tag, MPI_COMM_WORLD, &requests[1]);
  for (int round = 0; round < 4; ++round) {
    // The last round has nothing to wait for.
    if (round < 3) MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

void cancelled() {
  CALI_CXX_MARK_FUNCTION;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(received.data(), 8, MPI_INT, other, tag + 1, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void collective() {
  CALI_CXX_MARK_FUNCTION;
  const std::array counts{1, 2};
  const std::array places{0, 1};
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Bcast(sent.data(), 3, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Reduce(sent.data(), received.data(), 4, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Alltoall(sent.data(), 3, MPI_INT, received.data(), 3, MPI_INT, MPI_COMM_WORLD);
  // What MPI ignores is left invalid.
  MPI_Allgather(MPI_IN_PLACE, 1, MPI_DATATYPE_NULL, received.data(), 2, MPI_INT, MPI_COMM_WORLD);
  MPI_Scatterv(sent.data(), own_rank == 0 ? counts.data() : nullptr, places.data(),
               own_rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, received.data(), own_rank + 1, MPI_INT,
               0, MPI_COMM_WORLD);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(sent.data(), received.data(), 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(received[4] == 10, "a sum");
}

/// Each rank has one neighbour, and none on its other side.
void neighbours() {
  CALI_CXX_MARK_FUNCTION;
  const int ranks = 2;
  const int is_periodic = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &is_periodic, 0, &line);
  MPI_Neighbor_allgather(sent.data(), 2, MPI_INT, received.data(), 2, MPI_INT, line);
  MPI_Neighbor_alltoall(sent.data(), 3, MPI_INT, received.data(), 3, MPI_INT, line);
  const std::array out{1, 2};
  const std::array in{2, 1};
  const std::array places{0, 4};
  MPI_Neighbor_alltoallv(sent.data(), out.data(), places.data(), MPI_INT, received.data(),
                         in.data(), places.data(), MPI_INT, line);
  MPI_Comm_free(&line);
}

void windows() {
  CALI_CXX_MARK_FUNCTION;
  int* memory = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(sizeof sent, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(sent.data(), 5, MPI_INT, other, 0, 5, MPI_INT, window);
  MPI_Put(sent.data(), 8, MPI_INT, MPI_PROC_NULL, 0, 8, MPI_INT, window);
  MPI_Win_fence(0, window);
  require(memory[4] == 5, "a put");
  MPI_Win_free(&window);
}

void files() {
  CALI_CXX_MARK_FUNCTION;
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, MPI_Offset{32} * own_rank, sent.data(), 8, MPI_INT,
                        MPI_STATUS_IGNORE);
  MPI_File_read(file, received.data(), 6, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

}  // namespace

int main(int argc, char** argv) {
  cali_mpi_init();
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  other = 1 - own_rank;
  for (const auto part :
       {blocking, waiting, persistent, cancelled, collective, neighbours, windows, files})
    part();
  MPI_Finalize();
}

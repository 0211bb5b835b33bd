// Uses MPI, and knows nothing of the recorder.

#include <mpi.h>

#include <array>
#include <thread>

extern "C" {

void start() {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the loader fills it in
int (*volatile barrier)(MPI_Comm) = MPI_Barrier;

void meet() {
  MPI_Barrier(MPI_COMM_WORLD);
  barrier(MPI_COMM_WORLD);
}

/// Threads that keep taking over the handles of each other's requests.
void crowd() {
  const auto exchange = [](int tag) {
    for (int round = 0, received = 0; round < 50'000; ++round) {
      std::array<MPI_Request, 2> requests{};
      MPI_Irecv(&received, 1, MPI_INT, 0, tag, MPI_COMM_SELF, requests.data());
      MPI_Isend(&round, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[1]);
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    }
  };
  const std::array threads{std::jthread(exchange, 0), std::jthread(exchange, 1),
                           std::jthread(exchange, 2)};
}

void finish() {
  MPI_Finalize();
}
}

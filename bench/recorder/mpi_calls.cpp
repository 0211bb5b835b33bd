// Prints the nanoseconds that an MPI call takes, over messages that a rank sends to itself. It
// compiles against caliq and against Caliper, and ranks.py runs it with both.

#include <caliper/cali.h>
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int rounds = 100'000;
  MPI_Init(&argc, &argv);
  CALI_MARK_BEGIN("exchange");
  const double start = MPI_Wtime();
  for (int sent = 0, received = 0; sent < rounds; ++sent) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  std::printf("%.1f\n", (MPI_Wtime() - start) * 1e9 / (3 * rounds));
  CALI_MARK_END("exchange");
  MPI_Finalize();
}

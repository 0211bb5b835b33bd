// Prints the nanoseconds that an MPI call takes, over messages that a rank sends to itself. It
// compiles against caliq and against Caliper, and ranks.py runs it with both.
//
//   mpi_calls calls COUNT

#include <caliper/cali.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  const long rounds = argc > 2 ? std::strtol(argv[2], nullptr, 10) / 3 : 100'000;
  MPI_Init(&argc, &argv);
  CALI_MARK_BEGIN("exchange");
  const double start = MPI_Wtime();
  for (int sent = 0, received = 0; sent < rounds; ++sent) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  std::printf("%.1f\n", (MPI_Wtime() - start) * 1e9 / static_cast<double>(3 * rounds));
  CALI_MARK_END("exchange");
  MPI_Finalize();
}

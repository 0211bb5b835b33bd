// Another user of the profiling interface, to be preloaded.

#include <mpi.h>

#include <cstdio>

extern "C" int MPI_Barrier(MPI_Comm communicator) {
  std::puts("the other tool saw a barrier");
  return PMPI_Barrier(communicator);
}

// To be preloaded: what the recorder sees of the kind of MPI that it was not built with.

#include <mpi.h>

#include <cstdlib>

#ifndef OPEN_MPI
int ompi_mpi_comm_world;
#endif

extern "C" int PMPI_Is_thread_main(int* /*flag*/) {
  std::abort();
}

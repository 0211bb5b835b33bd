/* Heat in a rod that is shared among ranks.
 * Try: CALI_CONFIG='runtime-report(region.count,profile.mpi)' mpirun -n 4 heat_mpi */

#include <caliper/cali.h>
#include <mpi.h>
#include <stdio.h>

enum { cells = 100, steps = 50 };

/* The first and last cell mirror those of the neighbours. */
static void exchange(double* part, int left, int right) {
  CALI_MARK_COMM_REGION_BEGIN("exchange");
  MPI_Sendrecv(&part[1], 1, MPI_DOUBLE, left, 0, &part[cells - 1], 1, MPI_DOUBLE, right, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&part[cells - 2], 1, MPI_DOUBLE, right, 0, &part[0], 1, MPI_DOUBLE, left, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CALI_MARK_COMM_REGION_END("exchange");
}

static double relax(double* part) {
  CALI_MARK_FUNCTION_BEGIN;
  double heat = 0;
  for (int i = 1; i + 1 < cells; ++i) heat += part[i] = (part[i - 1] + part[i + 1]) / 2;
  CALI_MARK_FUNCTION_END;
  return heat;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  cali_set_global_int_byname("cells", (cells - 2) * ranks);

  double part[cells] = {rank == 0 ? 100 : 0};
  double heat = 0;
  CALI_MARK_FUNCTION_BEGIN;
  for (int step = 0; step < steps; ++step) {
    exchange(part, rank > 0 ? rank - 1 : MPI_PROC_NULL,
             rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
    heat = relax(part);
  }
  MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  CALI_MARK_FUNCTION_END;

  if (rank == 0) printf("heat: %g\n", heat);
  MPI_Finalize();
  return 0;
}

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "query/partial/shared_query.hpp"
#include "tools/cali-query/command.hpp"
#include "tools/mpi-caliquery/ranks.hpp"

namespace caliq {
namespace {

/// All ranks call it.
Launch find_launch() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int count = 1;
  MPI_Comm_size(machine, &count);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(count);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  const auto sharing = std::count_if(all.begin(), all.end(), [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  });
  return {std::max(static_cast<unsigned>(sharing), 1U), static_cast<unsigned>(count), true};
}

int run_rank(int argc, const char* const* argv) {
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  Launch launch = find_launch();
  Ranks peers(rank, size);
  if (rank > 0) {
    serve_query(peers);
    return 0;
  }
  // Caliper's default.
  if (access("0.cali", F_OK) == 0) {
    for (int each = 0; each < size; ++each)
      launch.usual_paths.push_back(std::to_string(each) + ".cali");
  }
  QueryLeader leader(peers);
  return run_query_command("mpi-caliquery", argc, argv, std::bind_front(&QueryLeader::run, &leader),
                           launch);
}

}  // namespace
}  // namespace caliq

// NOLINTNEXTLINE(bugprone-exception-escape): only if an option is misdeclared
int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED) {
    std::fputs("mpi-caliquery: this MPI library does not allow threads\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  const int status = caliq::run_rank(argc, argv);
  MPI_Finalize();
  return status;
}

#include "recorder/mpi/functions.hpp"

#include <dlfcn.h>

namespace caliq::recorder {
namespace {

constinit void* mpi_library = nullptr;

bool has_our_types() {
  const bool is_open_mpi = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != nullptr;
#ifdef OPEN_MPI
  return is_open_mpi && MPI_COMM_WORLD != nullptr;
#else
  return !is_open_mpi;
#endif
}

}  // namespace

MpiPresence find_mpi() {
  Dl_info found{};
  const void* function = dlsym(RTLD_DEFAULT, "PMPI_Is_thread_main");
  if (function == nullptr || dladdr(function, &found) == 0) return MpiPresence::none;
  mpi_library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (mpi_library == nullptr || !has_our_types()) return MpiPresence::foreign;
#define CALIQ_FIND(name) \
  pmpi.name = reinterpret_cast<decltype(pmpi.name)>(dlsym(mpi_library, "PMPI_" #name));
  CALIQ_MPI_FUNCTIONS(CALIQ_FIND)
#undef CALIQ_FIND
  return MpiPresence::usable;
}

bool is_mpis_own(const char* symbol) {
  return dlsym(RTLD_DEFAULT, symbol) == dlsym(mpi_library, symbol);
}

}  // namespace caliq::recorder

#include "recorder/mpi/functions.hpp"

#include <dlfcn.h>

#include "recorder/mpi/redirect.hpp"

namespace caliq::recorder {
namespace {

/// False if the library is of another kind than the header.
bool find_handles(void* library) {
  // The program may hold the copy that counts.
  const auto object = [&](const char* name) {
    void* global = dlsym(RTLD_DEFAULT, name);
    return global != nullptr ? global : dlsym(library, name);
  };
#ifdef OPEN_MPI
  pmpi.world = static_cast<MPI_Comm>(object("ompi_mpi_comm_world"));
  pmpi.self = static_cast<MPI_Comm>(object("ompi_mpi_comm_self"));
  pmpi.byte = static_cast<MPI_Datatype>(object("ompi_mpi_byte"));
  pmpi.errors_are_fatal = static_cast<MPI_Errhandler>(object("ompi_mpi_errors_are_fatal"));
  return pmpi.world != nullptr;
#else
  pmpi.world = MPI_COMM_WORLD;
  pmpi.self = MPI_COMM_SELF;
  pmpi.byte = MPI_BYTE;
  pmpi.errors_are_fatal = MPI_ERRORS_ARE_FATAL;
  return object("ompi_mpi_comm_world") == nullptr;
#endif
}

}  // namespace

MpiPresence find_mpi() {
  const std::optional<std::string> path = library_defining("PMPI_Is_thread_main");
  if (!path) return MpiPresence::none;
  void* library = dlopen(path->c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (path->empty() || library == nullptr || !find_handles(library)) return MpiPresence::foreign;
#define CALIQ_FIND(name) \
  pmpi.name = reinterpret_cast<decltype(pmpi.name)>(dlsym(library, "PMPI_" #name));
  CALIQ_MPI_FUNCTIONS(CALIQ_FIND)
#undef CALIQ_FIND
  return MpiPresence::usable;
}

}  // namespace caliq::recorder

#include "python/native/recorder.hpp"

#include <dlfcn.h>
#include <link.h>

#include <caliq/error.hpp>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace caliq::python {
namespace {

/// The first of the program and its libraries that has a recorder, as a static or a shared library.
void* loaded_recorder() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &names);
  for (const std::string& name : names) {
    void* library = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    if (dlsym(library, "caliq_end") != nullptr) return library;
    dlclose(library);
  }
  return nullptr;
}

/// The loader would try a wheel's own folder before these.
void* recorder_on_search_path() {
  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (void* library = dlopen((folder + "/" CALIQ_RECORDER_LIBRARY).c_str(), RTLD_NOW))
      return library;
  }
  return nullptr;
}

void* find_recorder(bool may_take_own) {
  if (void* library = loaded_recorder()) return library;
  if (void* library = recorder_on_search_path()) return library;
  return may_take_own ? dlopen(CALIQ_RECORDER_LIBRARY, RTLD_NOW) : nullptr;
}

void* checked_symbol(void* address) {
  return address != nullptr ? address : throw Error("cannot load the recorder", dlerror());
}

}  // namespace

nb::object annotations_function(const char* name) {
  return nb::module_::import_("caliq._annotations").attr(name);
}

void notice_mpi(bool may_load) {
  // One without MPI would only keep out the one that a module brings later.
  void* library = may_load ? find_recorder(CALIQ_HAS_MPI != 0) : loaded_recorder();
  if (library != nullptr)
    reinterpret_cast<void (*)()>(checked_symbol(dlsym(library, "cali_mpi_init")))();
}

void load_recorder() {
  void* library = checked_symbol(find_recorder(true));
#define CALIQ_FIND_POINTER(name) \
  reinterpret_cast<decltype(Recorder::name)>(checked_symbol(dlsym(library, #name))),
  the_recorder = {CALIQ_RECORDER_FUNCTIONS(CALIQ_FIND_POINTER)};
#undef CALIQ_FIND_POINTER
  nb::module_::import_("caliq._processes").attr("prepare_recorder")();
  the_recorder.cali_init();
}

}  // namespace caliq::python

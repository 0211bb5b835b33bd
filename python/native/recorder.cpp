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
void* library_with_recorder() {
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
  // The loader would try a wheel's own folder before these.
  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (void* library = dlopen((folder + "/" CALIQ_RECORDER_LIBRARY).c_str(), RTLD_NOW))
      return library;
  }
  return dlopen(CALIQ_RECORDER_LIBRARY, RTLD_NOW);
}

void* checked_symbol(void* address) {
  return address != nullptr ? address : throw Error("cannot load the recorder", dlerror());
}

}  // namespace

nb::object annotations_function(const char* name) {
  return nb::module_::import_("caliq._annotations").attr(name);
}

void* find_recorder() {
  return checked_symbol(library_with_recorder());
}

void load_recorder() {
  void* library = find_recorder();
#define CALIQ_FIND_POINTER(name) \
  reinterpret_cast<decltype(Recorder::name)>(checked_symbol(dlsym(library, #name))),
  the_recorder = {CALIQ_RECORDER_FUNCTIONS(CALIQ_FIND_POINTER)};
#undef CALIQ_FIND_POINTER
  the_recorder.cali_init();
  annotations_function("watch_workers")();
}

}  // namespace caliq::python

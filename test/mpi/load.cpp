// load LIBRARY[:FUNCTION]...: opens each library as Python opens a module, and calls the function.

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <span>

int main(int argc, char** argv) {
  for (char* path : std::span(argv + 1, argv + argc)) {
    char* name = std::strchr(path, ':');
    if (name != nullptr) *name++ = '\0';
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* function = library != nullptr && name != nullptr ? dlsym(library, name) : library;
    if (function == nullptr) {
      std::puts(dlerror());
      return 1;
    }
    if (name != nullptr) reinterpret_cast<void (*)()>(function)();
  }
}

#pragma once

// Defining MPI's symbols would work only where caliq comes first on the link line, would miss
// Fortran, whose bindings call PMPI_ names, and would hide the MPI stubs of serial builds.

#include <functional>
#include <optional>
#include <string>

namespace caliq::recorder {

struct Redirection {
  void* from = nullptr;
  void* to = nullptr;  ///< null leaves the function alone
};

/// Rebinds the functions that the program and its loaded libraries import. `choose` must not call
/// the loader.
void redirect_imports(const std::function<Redirection(const char* symbol)>& choose);

/// Makes the first definition of `symbol` stand for `to` in whatever is bound from now on, such as
/// a plug-in. Wrapping `dlopen` instead would change where that searches.
void redirect_definition(const char* symbol, void* to);

/// The path of the first that is loaded, even with RTLD_LOCAL; empty for the program itself.
std::optional<std::string> library_defining(const char* symbol);

/// Whether the first definition of `symbol` is in the library that `address` is in. `dlsym` cannot
/// tell, since it may give a stub in the program.
bool is_first_defined_near(const char* symbol, const void* address);

}  // namespace caliq::recorder

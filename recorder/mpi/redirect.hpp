#pragma once

#include <functional>

namespace caliq::recorder {

/// Rebinds the functions that the program and its loaded libraries import. `replacement` gives the
/// new target for a symbol's name, or null to leave it. It must not call the loader.
///
/// Defining MPI's symbols would work only where caliq comes first on the link line, would miss
/// Fortran, whose bindings call PMPI_ names, and would hide the MPI stubs of serial builds.
void redirect_imports(const std::function<void*(const char* symbol)>& replacement);

}  // namespace caliq::recorder

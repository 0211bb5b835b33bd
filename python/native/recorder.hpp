#pragma once

// The process's one recorder. It is not linked, but found at the first annotation: by then a C++
// library may have brought its own, and if none has, any that comes later shares the wheel's, since
// the loader knows a library by its name.

#include <caliper/cali_annotations.h>
#include <caliper/wrapConfigManager.h>

#include "python/native/module.hpp"

namespace caliq::python {

// clang-format off
#define CALIQ_RECORDER_FUNCTIONS(apply) \
  apply(cali_init) apply(cali_flush) apply(caliq_finish) \
  apply(cali_begin_region) apply(cali_begin_string) apply(cali_begin_int64) apply(caliq_end) \
  apply(cali_make_loop_iteration_attribute) apply(cali_create_attribute) apply(caliq_set) \
  apply(cali_set_global_int64_byname) apply(cali_set_global_uint_byname) \
  apply(cali_set_global_double_byname) apply(cali_set_global_string_byname) \
  apply(cali_ConfigManager_new) apply(cali_ConfigManager_delete) apply(cali_ConfigManager_add) \
  apply(cali_ConfigManager_error) apply(caliq_ConfigManager_error_msg) \
  apply(cali_ConfigManager_start) apply(cali_ConfigManager_stop) apply(cali_ConfigManager_flush)
// clang-format on

struct Recorder {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALIQ_DECLARE_POINTER(name) decltype(&::name) name;
  CALIQ_RECORDER_FUNCTIONS(CALIQ_DECLARE_POINTER)
#undef CALIQ_DECLARE_POINTER
};

/// All null until it is loaded.
inline constinit Recorder the_recorder{};

/// Tells the recorder that MPI is loaded, without starting it. If the process has none, that is
/// loaded only if `may_load`.
void notice_mpi(bool may_load);

/// Loads and starts it, or throws an Error. Needs the GIL.
void load_recorder();

inline const Recorder& recorder() {
  if (the_recorder.cali_init == nullptr) load_recorder();
  return the_recorder;
}

/// A function of caliq/_annotations.py.
nb::object annotations_function(const char* name);

}  // namespace caliq::python

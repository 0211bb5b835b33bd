#pragma once

// Each adds its part to the module caliq._native, which python/caliq/_native.pyi describes.

#include <nanobind/nanobind.h>

namespace caliq::python {

namespace nb = nanobind;

void bind_annotations(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_partials(nb::module_& module);
void bind_profiles(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_region(nb::module_& module);

}  // namespace caliq::python

#include "python/native/module.hpp"

#include <caliq/error.hpp>

#include "query/output/display.hpp"

NB_MODULE(_native, module) {
  using namespace caliq::python;

  // Results and regions may well outlive the interpreter, in a daemon thread or an Arrow consumer.
  nb::set_leak_warnings(false);
  module.attr("version") = CALIQ_VERSION;

  PyObject* error_type = PyErr_NewExceptionWithDoc(
      "caliq.Error", "A bad query, input or configuration. Its message is that of cali-query.",
      nullptr, nullptr);
  if (error_type == nullptr) throw nb::python_error();
  module.attr("Error") = nb::handle(error_type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const caliq::Error& error) {
          PyErr_SetString(static_cast<PyObject*>(type),
                          caliq::printable_lines(error.what()).c_str());
        }
      },
      error_type);

  bind_annotations(module);
  bind_region(module);
  bind_frames(module);
  bind_queries(module);
  bind_partials(module);
  bind_profiles(module);
}

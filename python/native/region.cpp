// A region is entered millions of times, so its type is written against CPython's own interface,
// without nanobind's dispatch.

#include <array>

#include "python/native/recorder.hpp"
#include "python/native/text.hpp"

namespace caliq::python {
namespace {

/// Runs the slow path of a function that CPython calls directly. nanobind translates its errors.
template <auto Function>
[[gnu::noinline]] PyObject* call_bound(PyObject* const* arguments, Py_ssize_t count) {
  static PyObject* const bound = nb::cpp_function(Function).release().ptr();
  return PyObject_Vectorcall(bound, arguments, count, nullptr);
}

struct Region {
  PyObject base;
  PyObject* name;  ///< bytes

  static const char* name_of(PyObject* self) {
    return PyBytes_AS_STRING(reinterpret_cast<Region*>(self)->name);
  }
};

constinit PyTypeObject* region_type = nullptr;
constinit PyObject* regions_by_name = nullptr;

PyObject* enter_region(PyObject* self, PyObject* /*unused*/) {
  if (the_recorder.cali_init == nullptr &&
      !nb::steal(call_bound<load_recorder>(nullptr, 0)).is_valid())
    return nullptr;
  the_recorder.cali_begin_region(Region::name_of(self));
  Py_RETURN_NONE;
}

PyObject* exit_region(PyObject* self, PyObject* const* /*arguments*/, Py_ssize_t /*count*/) {
  if (the_recorder.caliq_end != nullptr)
    the_recorder.caliq_end(Region::name_of(self), nullptr, CALIQ_REGION);
  Py_RETURN_NONE;
}

nb::tuple reduced_region(nb::handle self) {
  const nb::handle name = reinterpret_cast<Region*>(self.ptr())->name;
  return nb::make_tuple(annotations_function("restore_region"), nb::make_tuple(name));
}

PyObject* reduce_region(PyObject* self, PyObject* /*unused*/) {
  return call_bound<reduced_region>(&self, 1);
}

nb::object decorated(nb::handle self, const nb::tuple& arguments) {
  return annotations_function("decorate")(self, *arguments);
}

PyObject* call_region(PyObject* self, PyObject* arguments, PyObject* /*keywords*/) {
  const std::array both{self, arguments};
  return call_bound<decorated>(both.data(), both.size());
}

void free_region(PyObject* self) {
  Py_DECREF(reinterpret_cast<Region*>(self)->name);
  PyObject_Free(self);
  Py_DECREF(region_type);
}

nb::object new_region(nb::handle name) {
  // Names that are made up as the program runs must not pile up here.
  constexpr Py_ssize_t most_kept = 4096;
  nb::bytes bytes = bytes_of(encode_name(name));
  Region* region = PyObject_New(Region, region_type);
  if (region == nullptr) throw nb::python_error();
  region->name = bytes.release().ptr();
  nb::object object = nb::steal(&region->base);
  if (PyDict_Size(regions_by_name) >= most_kept) PyDict_Clear(regions_by_name);
  if (PyUnicode_CheckExact(name.ptr())) nb::handle{regions_by_name}[name] = object;
  return object;
}

nb::object region_or_decorated(const nb::args& arguments) {
  if (arguments.size() > 1) throw nb::type_error("region() takes a name, or a function");
  if (arguments.size() == 1 && PyCallable_Check(arguments[0].ptr()) == 0)
    return new_region(arguments[0]);
  const nb::object decorate = annotations_function("decorate_by_name");
  return arguments.empty() ? decorate : decorate(arguments[0]);
}

PyObject* find_region(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  if (count == 1 && PyUnicode_CheckExact(arguments[0])) {
    if (PyObject* known = PyDict_GetItemWithError(regions_by_name, arguments[0]))
      return Py_NewRef(known);
  }
  return call_bound<region_or_decorated>(arguments, count);
}

template <class Function>
PyCFunction as_method(Function function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

}  // namespace

void bind_region(nb::module_& module) {
  static std::array<PyMethodDef, 4> methods{{
      {"__enter__", enter_region, METH_NOARGS, "Begins the region."},
      {"__exit__", as_method(exit_region), METH_FASTCALL, "Ends the region."},
      {"__reduce__", reduce_region, METH_NOARGS, nullptr},
  }};
  static std::array<PyType_Slot, 5> slots{{
      {Py_tp_doc, const_cast<char*>("What caliq.region gives: a context manager and a decorator.")},
      {Py_tp_methods, methods.data()},
      {Py_tp_call, reinterpret_cast<void*>(call_region)},
      {Py_tp_dealloc, reinterpret_cast<void*>(free_region)},
  }};
  static PyType_Spec type{
      "caliq.Region", sizeof(Region), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
      slots.data()};
  static std::array<PyMethodDef, 2> functions{{
      {"region", as_method(find_region), METH_FASTCALL,
       "region(name=None, /)\n--\n\n"
       "A region of the program, which the recorder times as CALI_CONFIG says.\n\n"
       "Write ``with caliq.region(\"solve\"):`` around a block, or ``@caliq.region(\"solve\")``\n"
       "before a function; ``@caliq.region`` takes the function's own name. A generator or a\n"
       "coroutine is in its region only while it runs."},
  }};
  region_type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&type));
  if (region_type == nullptr || PyModule_AddFunctions(module.ptr(), functions.data()) != 0)
    throw nb::python_error();
  module.attr("Region") = nb::handle(region_type);
  regions_by_name = nb::dict().release().ptr();
}

}  // namespace caliq::python

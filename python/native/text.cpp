#include "python/native/text.hpp"

namespace caliq::python {

std::string encode_text(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) {
    PyErr_Format(PyExc_TypeError, "expected str, not %s", Py_TYPE(text.ptr())->tp_name);
    throw nb::python_error();
  }
  PyObject* bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (bytes == nullptr) throw nb::python_error();
  return string_of(nb::steal<nb::bytes>(bytes));
}

std::string encode_name(nb::handle text) {
  std::string name = encode_text(text);
  if (name.contains('\0')) throw nb::value_error("embedded null character");
  return name;
}

std::string encode_path(nb::handle path) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &bytes) == 0) throw nb::python_error();
  return string_of(nb::steal<nb::bytes>(bytes));
}

std::vector<std::string> encode_paths(const nb::list& paths) {
  std::vector<std::string> encoded;
  for (const nb::handle path : paths) encoded.push_back(encode_path(path));
  return encoded;
}

}  // namespace caliq::python

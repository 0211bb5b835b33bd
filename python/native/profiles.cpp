#include "query/profiles/profiles.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/job.hpp"
#include "python/native/text.hpp"

namespace caliq::python {
namespace {

/// A view of a list in `owner`.
template <class T, class Stored>
nb::object numpy_view(nb::handle owner, std::vector<Stored>& items) {
  return nb::cast(nb::ndarray<nb::numpy, T>(items.data(), {items.size()}, owner));
}

template <auto Member>
nb::object row_numbers(nb::pointer_and_handle<Profiles> self) {
  return numpy_view<std::int64_t>(self.h, self.p->*Member);
}

nb::list profile_columns(nb::pointer_and_handle<Profiles> self) {
  nb::list columns;
  for (Profiles::Column& column : self.p->columns) {
    const nb::object values = column.type == Type::real ? numpy_view<double>(self.h, column.cells)
                              : column.type == Type::uint64
                                  ? numpy_view<std::uint64_t>(self.h, column.cells)
                                  : numpy_view<std::int64_t>(self.h, column.cells);
    columns.append(nb::make_tuple(column.title, column.type == Type::string, values));
  }
  return columns;
}

std::shared_ptr<Profiles> profiles_of(const nb::list& paths, const Reading& reading,
                                      bool uses_native_names, const nb::list& text_attributes) {
  ProfileOptions options{uses_native_names};
  for (const nb::handle name : text_attributes)
    options.text_attributes.push_back(encode_text(name));
  return compute(reading, [paths = encode_paths(paths), options](const ReadOptions& read) {
    return read_profiles(find_inputs(paths, read.threads), read, options);
  });
}

}  // namespace

void bind_profiles(nb::module_& module) {
  nb::class_<Profiles::Region>(module, "ProfileRegion")
      .def_ro("parent", &Profiles::Region::parent)
      .def_ro("name", &Profiles::Region::name)
      .def_ro("kind", &Profiles::Region::kind)
      .def_ro("has_records", &Profiles::Region::has_records);

  nb::class_<Profiles::Run>(module, "ProfileRun")
      .def_ro("file", &Profiles::Run::file)
      .def_ro("schema", &Profiles::Run::schema)
      .def_ro("has_ranks", &Profiles::Run::has_ranks)
      .def_ro("globals", &Profiles::Run::globals);

  nb::class_<Profiles>(module, "Profiles")
      .def_ro("regions", &Profiles::regions)
      .def_ro("schemas", &Profiles::schemas)
      .def_ro("runs", &Profiles::runs)
      .def_ro("texts", &Profiles::texts)
      .def_ro("text_sets", &Profiles::text_sets)
      .def("run_of_rows", row_numbers<&Profiles::run>)
      .def("region_of_rows", row_numbers<&Profiles::region>)
      .def("number_of_rows", row_numbers<&Profiles::number>)
      .def("rank_of_rows", row_numbers<&Profiles::rank>)
      .def("columns", profile_columns);

  module.def("profiles", profiles_of);
}

}  // namespace caliq::python

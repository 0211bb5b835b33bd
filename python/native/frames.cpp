#include "python/native/frames.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cstring>

#include "python/native/gil.hpp"
#include "python/native/text.hpp"
#include "query/exec/resources.hpp"
#include "query/frame/arrow.hpp"
#include "query/frame/plain_arrays.hpp"

namespace caliq::python {
namespace {

/// A consumer takes the structure by moving it out; if none does, the capsule releases it.
template <class Structure>
nb::capsule arrow_capsule(Structure structure, const char* name) {
  return {new Structure(structure), name, [](void* pointer) noexcept {
            auto* owned = static_cast<Structure*>(pointer);
            if (owned->release != nullptr) owned->release(owned);
            delete owned;
          }};
}

nb::str python_text(std::string_view text) {
  return nb::str(text.data(), text.size());
}

nb::list category_list(const Categories& categories) {
  nb::list texts;
  for (std::size_t index = 0; index < categories.size(); ++index)
    texts.append(python_text(categories[index]));
  return texts;
}

/// Gives the rows as dicts.
class Rows {
 public:
  Rows(std::shared_ptr<const Frame> frame, std::size_t first)
      : frame_(std::move(frame)), row_(first) {
    constexpr std::size_t most_shared_texts = 4096;
    for (const FrameColumn& column : frame_->columns) {
      empty_row_[titles_.emplace_back(python_text(column.title))] = nb::none();
      texts_.emplace_back(std::min(column.categories.size(), most_shared_texts));
    }
  }

  nb::object next() {
    if (row_ >= frame_->rows) throw nb::stop_iteration();
    auto row = nb::steal<nb::dict>(PyDict_Copy(empty_row_.ptr()));
    if (!row.is_valid()) throw nb::python_error();
    for (std::size_t index = 0; index < titles_.size(); ++index) {
      if (frame_->columns[index].has_value(row_)) row[titles_[index]] = value(index);
    }
    ++row_;
    return row;
  }

  /// One column of all the rows that are left.
  nb::list values(std::size_t index) {
    const FrameColumn& column = frame_->columns.at(index);
    nb::list list;
    for (; row_ < frame_->rows; ++row_)
      list.append(column.has_value(row_) ? value(index) : nb::none());
    return list;
  }

 private:
  nb::object value(std::size_t index) {
    const FrameColumn& column = frame_->columns[index];
    switch (column.type) {
      case Type::int64: return nb::int_(column.values.as<std::int64_t>()[row_]);
      case Type::uint64: return nb::int_(column.values.as<std::uint64_t>()[row_]);
      case Type::real: return nb::float_(column.values.as<double>()[row_]);
      case Type::boolean: return nb::bool_(FrameColumn::bit(column.values, row_));
      default: break;
    }
    const std::size_t code = column.values.as<std::int32_t>()[row_];
    if (code >= texts_[index].size()) return python_text(column.categories[code]);
    nb::object& shared = texts_[index][code];
    if (!shared.is_valid()) shared = python_text(column.categories[code]);
    return shared;
  }

  std::shared_ptr<const Frame> frame_;
  std::size_t row_;
  nb::dict empty_row_;
  std::vector<nb::str> titles_;
  std::vector<std::vector<nb::object>> texts_;
};

nb::object numpy_array(ZeroedMemory memory, std::size_t rows, nb::dlpack::dtype type) {
  auto* owned = new ZeroedMemory(std::move(memory));
  const nb::capsule owner(
      owned, [](void* pointer) noexcept { delete static_cast<ZeroedMemory*>(pointer); });
  return nb::cast(nb::ndarray<nb::numpy>(owned->as<char>().data(), {rows}, owner, {}, type));
}

nb::dlpack::dtype numpy_type(const FrameColumn& column) {
  switch (column.type) {
    case Type::int64: return nb::dtype<std::int64_t>();
    case Type::uint64: return nb::dtype<std::uint64_t>();
    case Type::boolean: return nb::dtype<bool>();
    case Type::string: break;
    default: return nb::dtype<double>();
  }
  nb::dlpack::dtype type = nb::dtype<std::int8_t>();
  type.bits = static_cast<std::uint8_t>(8 * code_bytes(column.categories.size()));
  return type;
}

nb::list numpy_arrays(const SharedFrame& self) {
  const Frame& frame = *self.frame;
  std::vector<PlainArray> arrays;
  {
    const WithoutGil released;
    arrays = plain_arrays(frame, usable_cores());
  }
  nb::list columns;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const FrameColumn& column = frame.columns[index];
    nb::object beside = nb::none();
    if (column.type == Type::string) {
      beside = category_list(column.categories);
    } else if (column.type != Type::real && column.type != Type::none) {
      beside = numpy_array(std::move(arrays[index].is_missing), frame.rows, nb::dtype<bool>());
    }
    columns.append(nb::make_tuple(
        numpy_array(std::move(arrays[index].values), frame.rows, numpy_type(column)), beside));
  }
  return columns;
}

nb::bytes bytes_in(const ZeroedMemory& memory) {
  return bytes_of({memory.as<char>().data(), memory.size()});
}

ZeroedMemory memory_of(const nb::bytes& bytes) {
  ZeroedMemory memory(bytes.size());
  std::memcpy(memory.as<char>().data(), bytes.data(), bytes.size());
  return memory;
}

nb::tuple frame_state(const SharedFrame& self) {
  const Frame& frame = *self.frame;
  nb::list columns;
  for (const FrameColumn& column : frame.columns) {
    columns.append(nb::make_tuple(column.title, static_cast<int>(column.type), column.is_path,
                                  bytes_in(column.values), bytes_in(column.validity),
                                  category_list(column.categories)));
  }
  return nb::make_tuple(frame.rows, columns);
}

void restore_frame(SharedFrame& self, const nb::tuple& state) {
  Frame frame{nb::cast<std::size_t>(state[0]), {}};
  for (const nb::handle saved : nb::cast<nb::list>(state[1])) {
    FrameColumn& column = frame.columns.emplace_back();
    column.title = nb::cast<std::string>(saved[0]);
    column.type = static_cast<Type>(nb::cast<int>(saved[1]));
    column.is_path = nb::cast<bool>(saved[2]);
    column.values = memory_of(nb::cast<nb::bytes>(saved[3]));
    column.validity = memory_of(nb::cast<nb::bytes>(saved[4]));
    for (const nb::handle text : saved[5]) column.categories.add(nb::cast<std::string_view>(text));
    if (column.values.size() != value_bytes(column.type, frame.rows))
      throw nb::value_error("this result was pickled by another version of caliq");
  }
  new (&self) SharedFrame{std::make_shared<Frame>(std::move(frame))};
}

nb::list column_descriptions(const SharedFrame& self) {
  nb::list columns;
  for (const FrameColumn& column : self.frame->columns) {
    const std::string_view type = column.type == Type::none ? "" : name_of(column.type);
    columns.append(nb::make_tuple(column.title, type, column.is_path));
  }
  return columns;
}

}  // namespace

void bind_frames(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("__iter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__next__", &Rows::next);

  nb::class_<SharedFrame>(module, "Frame")
      .def("__len__", [](const SharedFrame& self) { return self.frame->rows; })
      .def("columns", column_descriptions)
      .def("rows",
           [](const SharedFrame& self, std::size_t first) { return Rows(self.frame, first); })
      .def("values", [](const SharedFrame& self,
                        std::size_t column) { return Rows(self.frame, 0).values(column); })
      .def("arrays", numpy_arrays)
      .def("arrow_schema",
           [](const SharedFrame& self) {
             return arrow_capsule(export_schema(*self.frame), "arrow_schema");
           })
      .def("arrow_stream",
           [](const SharedFrame& self) {
             return arrow_capsule(export_stream(self.frame), "arrow_array_stream");
           })
      .def("__getstate__", frame_state)
      .def("__setstate__", restore_frame);
}

}  // namespace caliq::python

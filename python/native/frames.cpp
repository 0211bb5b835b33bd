#include "python/native/frames.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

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

const std::shared_ptr<const Frame>& unpacked(SharedFrame& self) {
  if (self.unpacked) return self.unpacked;
  auto frame = std::make_shared<Frame>();
  {
    const WithoutGil released;
    *frame = self.packed->unpack(usable_resources().cores);
  }
  return self.unpacked = std::move(frame);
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

nb::dlpack::dtype numpy_type(const ColumnHead& column) {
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
  const PackedFrame& frame = *self.packed;
  std::vector<PlainArray> arrays;
  {
    const WithoutGil released;
    arrays = plain_arrays(frame, usable_resources().cores);
  }
  nb::list columns;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const ColumnHead& column = frame.columns[index];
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

template <class T>
nb::bytes saved_bytes(std::span<T> items) {
  return nb::bytes(items.data(), items.size_bytes());
}

template <class T>
std::span<const T> saved_items(nb::handle saved) {
  const auto bytes = nb::cast<nb::bytes>(saved);
  return {static_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

ZeroedMemory restored_memory(nb::handle saved) {
  const std::span<const char> bytes = saved_items<char>(saved);
  ZeroedMemory memory(bytes.size());
  std::ranges::copy(bytes, memory.as<char>().begin());
  return memory;
}

template <class T>
std::vector<T> restored_list(nb::handle saved) {
  const std::span<const T> items = saved_items<T>(saved);
  return {items.begin(), items.end()};
}

/// Raise it when the state below changes.
constexpr int pickle_version = 1;

nb::tuple frame_state(const SharedFrame& self) {
  nb::list columns;
  for (const PackedColumn& column : self.packed->columns) {
    columns.append(nb::make_tuple(column.title, static_cast<int>(column.type), column.is_path,
                                  category_list(column.categories),
                                  saved_bytes(std::span(column.sources)),
                                  saved_bytes(std::span(column.shared_cells)),
                                  saved_bytes(column.own_cells.as<char>()), column.own_bytes));
  }
  return nb::make_tuple(pickle_version, saved_bytes(self.packed->row_layouts()), columns);
}

void restore_frame(SharedFrame& self, const nb::tuple& state) {
  if (nb::cast<int>(state[0]) != pickle_version)
    throw nb::value_error("this result was pickled by another version of caliq");
  PackedFrame frame{saved_items<std::uint32_t>(state[1]).size(), restored_memory(state[1]), {}};
  for (const nb::handle saved : nb::cast<nb::list>(state[2])) {
    PackedColumn& column = frame.columns.emplace_back();
    column.title = nb::cast<std::string>(saved[0]);
    column.type = static_cast<Type>(nb::cast<int>(saved[1]));
    column.is_path = nb::cast<bool>(saved[2]);
    for (const nb::handle text : saved[3]) column.categories.add(nb::cast<std::string_view>(text));
    column.sources = restored_list<PackedColumn::Source>(saved[4]);
    column.shared_cells = restored_list<Cell>(saved[5]);
    column.own_cells = restored_memory(saved[6]);
    column.own_bytes = nb::cast<std::size_t>(saved[7]);
  }
  new (&self) SharedFrame{std::make_shared<PackedFrame>(std::move(frame))};
}

nb::list column_descriptions(const SharedFrame& self) {
  nb::list columns;
  for (const ColumnHead& column : self.packed->columns) {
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
      .def("__len__", [](const SharedFrame& self) { return self.packed->rows; })
      .def("columns", column_descriptions)
      .def("rows", [](SharedFrame& self, std::size_t first) { return Rows(unpacked(self), first); })
      .def("values", [](SharedFrame& self,
                        std::size_t column) { return Rows(unpacked(self), 0).values(column); })
      .def("arrays", numpy_arrays)
      .def("arrow_schema",
           [](SharedFrame& self) {
             return arrow_capsule(export_schema(*unpacked(self)), "arrow_schema");
           })
      .def("arrow_stream",
           [](SharedFrame& self) {
             return arrow_capsule(export_stream(unpacked(self)), "arrow_array_stream");
           })
      .def("__getstate__", frame_state)
      .def("__setstate__", restore_frame);
}

}  // namespace caliq::python

// The annotations other than regions.

#include <caliq/error.hpp>

#include "python/native/recorder.hpp"
#include "python/native/text.hpp"

namespace caliq::python {
namespace {

void set_global_value(nb::handle name, nb::handle value) {
  const std::string key = encode_name(name);
  const Recorder& api = recorder();
  if (nb::isinstance<nb::bool_>(value)) {
    const int properties = CALI_ATTR_GLOBAL | CALI_ATTR_SKIP_EVENTS | CALI_ATTR_SCOPE_PROCESS;
    api.caliq_set(api.cali_create_attribute(key.c_str(), CALI_TYPE_BOOL, properties),
                  cali_make_variant_from_bool(nb::cast<bool>(value)));
  } else if (nb::isinstance<nb::float_>(value)) {
    api.cali_set_global_double_byname(key.c_str(), nb::cast<double>(value));
  } else if (std::int64_t number = 0; nb::try_cast(value, number, false)) {
    api.cali_set_global_int64_byname(key.c_str(), number);
  } else if (std::uint64_t large = 0; nb::try_cast(value, large, false)) {
    api.cali_set_global_uint_byname(key.c_str(), large);
  } else {
    api.cali_set_global_string_byname(key.c_str(), encode_name(nb::str(value)).c_str());
  }
}

/// The channels of a configuration string.
class Channels {
 public:
  explicit Channels(nb::handle configuration) {
    const std::string text = encode_name(configuration);
    recorder().cali_ConfigManager_new(&manager_);
    the_recorder.cali_ConfigManager_add(&manager_, text.c_str());
    if (!the_recorder.cali_ConfigManager_error(&manager_)) return;
    const std::string message = the_recorder.caliq_ConfigManager_error_msg(&manager_);
    the_recorder.cali_ConfigManager_delete(&manager_);
    throw Error(message);
  }

  void start() { the_recorder.cali_ConfigManager_start(&manager_); }

  void finish() {
    the_recorder.cali_ConfigManager_stop(&manager_);
    the_recorder.cali_ConfigManager_flush(&manager_);
    the_recorder.cali_ConfigManager_delete(&manager_);
  }

 private:
  cali_ConfigManager manager_{};
};

}  // namespace

void bind_annotations(nb::module_& module) {
  module.def("begin_loop", [](nb::handle name) {
    const std::string text = encode_name(name);
    recorder().cali_begin_string(CALIQ_LOOP, text.c_str());
    return recorder().cali_make_loop_iteration_attribute(text.c_str());
  });
  module.def("end_loop", [] { recorder().caliq_end(nullptr, nullptr, CALIQ_LOOP); });
  module.def("begin_iteration", [](cali_id_t attribute, std::int64_t number) {
    recorder().cali_begin_int64(attribute, number);
  });
  module.def("end_iteration",
             [](cali_id_t attribute) { recorder().caliq_end(nullptr, nullptr, attribute); });
  module.def("set_global", set_global_value);
  module.def("notice_mpi", notice_mpi);
  module.def("flush", [] { recorder().cali_flush(0); });
  module.def("finish", [] { recorder().caliq_finish(); });

  nb::class_<Channels>(module, "Channels")
      .def(nb::init<nb::handle>())
      .def("start", &Channels::start)
      .def("finish", &Channels::finish);
}

}  // namespace caliq::python

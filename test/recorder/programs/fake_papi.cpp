// A PAPI for a processor with two counters, which no test machine can be relied on to have. The
// event En counts n for each read. E9 exists, but may not be counted.

#include <papi.h>

#include <array>
#include <cstdlib>

namespace {

struct Set {
  bool multiplexes = false;
  int size = 0;
  std::array<int, 8> events{};
  long long reads = 0;
};

thread_local Set set;
thread_local bool is_registered = false;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
int PAPI_library_init(int version) { return version; }
int PAPI_thread_init(unsigned long (* /*id*/)()) { return PAPI_OK; }
int PAPI_register_thread() { is_registered = true; return PAPI_OK; }
int PAPI_unregister_thread() { is_registered = false; return PAPI_OK; }
int PAPI_multiplex_init() { return PAPI_OK; }
const PAPI_component_info_t* PAPI_get_component_info(int /*index*/) { return nullptr; }
int PAPI_get_event_component(int /*code*/) { return 0; }
int PAPI_create_eventset(int* id) { set = {}; *id = 0; return PAPI_OK; }
int PAPI_assign_eventset_component(int /*id*/, int /*component*/) { return PAPI_OK; }
int PAPI_set_multiplex(int /*id*/) { set.multiplexes = true; return PAPI_OK; }
int PAPI_start(int /*id*/) { return PAPI_OK; }
int PAPI_stop(int /*id*/, long long* /*values*/) { return PAPI_OK; }
int PAPI_cleanup_eventset(int /*id*/) { return PAPI_OK; }
int PAPI_destroy_eventset(int* /*id*/) { return PAPI_OK; }
// clang-format on

char* PAPI_strerror(int status) {
  return const_cast<char*>(status == PAPI_EPERM ? "not permitted" : "no such event");
}

int PAPI_event_name_to_code(const char* name, int* code) {
  if (!is_registered) std::abort();  // the real one crashes
  *code = name[1] - '0';
  return name[0] == 'E' ? PAPI_OK : PAPI_ENOEVNT;
}

int PAPI_add_event(int /*id*/, int code) {
  if (code == 9) return PAPI_EPERM;
  if (set.size == 2 && !set.multiplexes) return PAPI_ECNFLCT;
  set.events.at(set.size++) = code;
  return PAPI_OK;
}

int PAPI_read(int /*id*/, long long* values) {
  ++set.reads;
  for (int i = 0; i < set.size; ++i) values[i] = set.reads * set.events.at(i);
  return PAPI_OK;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// PAPI is loaded when a counter is first asked for: it takes milliseconds to load, which no other
// run should pay.

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <caliq/error.hpp>
#include <cstdlib>
#include <map>

#include "recorder/core/guest.hpp"
#include "recorder/meters/meters.hpp"

namespace caliq::recorder {
namespace {

class Papi {
 public:
  Papi() {
    if (library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
      throw Error("PAPI does not start, or is not the release that caliq was built with");
    thread_init([] { return static_cast<unsigned long>(pthread_self()); });
    multiplex_init();
  }

  [[nodiscard]] std::string explain(int status) const {
    const char* text = strerror(status);
    std::string cause = text != nullptr ? text : "PAPI error " + std::to_string(status);
    if (const PAPI_component_info_t* cpu = get_component_info(0);
        cpu != nullptr && cpu->disabled != 0)
      cause +=
          std::string(" (PAPI's component ") + cpu->name + " is off: " + cpu->disabled_reason + ')';
    return cause;
  }

 private:
  static void* load() {
    // It would bring a second C library into such a program, and crash.
    if (getauxval(AT_BASE) == 0) throw Error("a statically linked program cannot load PAPI");
    // By its name, the linker would warn of it in each such program.
    const auto open = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"));
    const char* chosen = std::getenv("CALI_PAPI_LIBRARY");
    void* library = open(chosen != nullptr ? chosen : CALIQ_PAPI_PATH, RTLD_NOW);
    if (library == nullptr && chosen == nullptr) library = open(CALIQ_PAPI_SONAME, RTLD_NOW);
    if (library == nullptr) throw Error(std::string("PAPI cannot be loaded: ") + dlerror());
    return library;
  }

  [[nodiscard]] void* find(const char* name) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) throw Error(std::string("PAPI lacks ") + name);
    return function;
  }

  void* library_ = load();

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define CALIQ_IMPORT(name) \
  decltype(&PAPI_##name) name = reinterpret_cast<decltype(&PAPI_##name)>(find("PAPI_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  CALIQ_IMPORT(library_init);
  CALIQ_IMPORT(thread_init);
  CALIQ_IMPORT(register_thread);
  CALIQ_IMPORT(unregister_thread);
  CALIQ_IMPORT(multiplex_init);
  CALIQ_IMPORT(strerror);
  CALIQ_IMPORT(get_component_info);
  CALIQ_IMPORT(event_name_to_code);
  CALIQ_IMPORT(get_event_component);
  CALIQ_IMPORT(create_eventset);
  CALIQ_IMPORT(assign_eventset_component);
  CALIQ_IMPORT(set_multiplex);
  CALIQ_IMPORT(add_event);
  CALIQ_IMPORT(start);
  CALIQ_IMPORT(read);
  CALIQ_IMPORT(stop);
  CALIQ_IMPORT(cleanup_eventset);
  CALIQ_IMPORT(destroy_eventset);
#undef CALIQ_IMPORT
};

/// Set once this thread is known to PAPI.
constinit thread_local const Papi* registered = nullptr;

struct Counter {
  CounterRequest* request;
  int code;
};

/// Counters of one component, which is all that PAPI allows in a set.
class EventSet final : public MeterSource {
 public:
  explicit EventSet(const Papi& papi) : papi_(papi) {}
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;

  ~EventSet() override {
    if (is_running_) papi_.stop(set_, values_.data());
    if (set_ == PAPI_NULL) return;
    papi_.cleanup_eventset(set_);
    papi_.destroy_eventset(&set_);
  }

  /// All of them or none; gives PAPI's status.
  int start(int component, std::span<const Counter> counters, bool multiplexes) {
    int status = papi_.create_eventset(&set_);
    if (status == PAPI_OK) status = papi_.assign_eventset_component(set_, component);
    if (status == PAPI_OK && multiplexes) status = papi_.set_multiplex(set_);
    for (const Counter& counter : counters) {
      if (status == PAPI_OK) status = papi_.add_event(set_, counter.code);
      meters_.push_back(counter.request->meter);
    }
    values_.resize(counters.size());
    totals_.resize(counters.size());
    if (status == PAPI_OK) status = papi_.start(set_);
    is_running_ = status == PAPI_OK;
    return status;
  }

  void read(std::vector<Event>& readings) override {
    if (const int status = papi_.read(set_, values_.data()); status != PAPI_OK)
      return say_once("counters cannot be read: " + papi_.explain(status));
    for (std::size_t i = 0; i < meters_.size(); ++i) {
      // A multiplexed total is an estimate, and may fall.
      const long long more = std::max(values_[i] - totals_[i], 0LL);
      totals_[i] += more;
      readings.push_back(Event::numbered(Op::reading, meters_[i], more));
    }
  }

 private:
  const Papi& papi_;
  int set_ = PAPI_NULL;
  bool is_running_ = false;
  std::vector<unsigned> meters_;
  std::vector<long long> values_;
  std::vector<long long> totals_;
};

std::unique_ptr<EventSet> start_together(const Papi& papi, int component,
                                         std::span<const Counter> counters) {
  int status = PAPI_OK;
  for (const bool multiplexes : {false, true}) {
    auto set = std::make_unique<EventSet>(papi);
    status = set->start(component, counters, multiplexes);
    if (status != PAPI_OK) continue;
    if (multiplexes)
      say_once("the counters take turns on the hardware, so their values are estimates");
    for (const Counter& counter : counters) counter.request->is_open = true;
    return set;
  }
  for (const Counter& counter : counters) counter.request->failure = papi.explain(status);
  return nullptr;
}

}  // namespace

void open_with_papi(std::vector<CounterRequest>& requests, MeterSources& sources) try {
  static const Papi papi;
  // Even looking up a name uses what this sets up.
  if (const int status = papi.register_thread(); status != PAPI_OK)
    throw Error(papi.explain(status));
  registered = &papi;
  std::map<int, std::vector<Counter>> by_component;
  for (CounterRequest& request : requests) {
    // Each is tried alone first, so that one that cannot count does not hold back the others.
    Counter counter{&request, 0};
    int status = papi.event_name_to_code(request.event.c_str(), &counter.code);
    const int component = status == PAPI_OK ? papi.get_event_component(counter.code) : 0;
    if (status == PAPI_OK) status = EventSet(papi).start(component, {&counter, 1}, false);
    status == PAPI_OK ? by_component[component].push_back(counter)
                      : void(request.failure = papi.explain(status));
  }

  for (const auto& [component, counters] : by_component) {
    if (auto set = start_together(papi, component, counters)) sources.push_back(std::move(set));
  }

} catch (const Error& error) {
  for (CounterRequest& request : requests) request.failure = error.what();
}

void leave_papi() {
  if (registered != nullptr) std::exchange(registered, nullptr)->unregister_thread();
}

}  // namespace caliq::recorder

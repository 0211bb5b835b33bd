// Uses of the interface that `annotate` cannot spell. The argument chooses one.

#include <Annotation.h>
#include <caliper/Caliper.h>
#include <caliper/RegionProfile.h>
#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

namespace {

/// Annotates before `main` and after it.
struct Outside {
  bool is_on = std::getenv("ANNOTATE_OUTSIDE_MAIN") != nullptr;

  Outside() {
    if (is_on) CALI_MARK_BEGIN("static");
  }
  ~Outside() {
    if (is_on) CALI_MARK_END("static");
  }
} const outside;

void classic() {
  cali::Annotation setup = cali::Annotation("initialization").begin();
  setup.end();
  const cali::Annotation::Guard guard(cali::Annotation("loop").begin());
  cali::Annotation iteration("iteration");
  for (int i = 0; i < 3; ++i) iteration.set(i);
  iteration.end();
}

void steps() {
  const char* settings[][2] = {{"CALI_CONFIG_PROFILE", "runtime-report"},
                               {"CALI_REPORT_FILENAME", std::getenv("REPORT")},
                               {"CALI_CHANNEL_FLUSH_ON_EXIT", "false"},
                               {nullptr, nullptr}};
  cali_configset_t set = cali_create_configset(settings);
  const cali_id_t channel = cali_create_channel("profile", 0, set);
  cali_delete_configset(set);
  for (int step = 0; step < 2; ++step) {
    CALI_WRAP_STATEMENT(step == 0 ? "first" : "second", usleep(1000));
    cali_set_int_byname("step", step);
    cali_channel_flush(channel, std::getenv("CLEAR") != nullptr ? CALI_FLUSH_CLEAR_BUFFERS : 0);
  }
}

void queries() {
  const cali_id_t profile =
      cali::create_channel("p", 0, {{"CALI_SERVICES_ENABLE", "aggregate,event,timer"}});
  const cali_id_t trace = cali::create_channel("t", CALI_CHANNEL_LEAVE_INACTIVE,
                                               {{"CALI_SERVICES_ENABLE", "event,trace"}});
  const auto report = [&](int options) {
    for (const cali_id_t channel : {profile, trace}) {
      std::cout << (channel == trace ? "trace:\n" : "profile:\n");
      cali::write_report_for_query(
          channel, "select region,sum(region.count) as n where region format expand", options,
          std::cout);
    }
  };
  CALI_WRAP_STATEMENT("a", cali_channel_is_active(trace));
  cali_activate_channel(trace);
  CALI_WRAP_STATEMENT("b", cali_channel_is_active(trace));
  report(0);
  CALI_WRAP_STATEMENT("b", cali_channel_is_active(trace));
  report(CALI_FLUSH_CLEAR_BUFFERS);
  cali_deactivate_channel(profile);
  CALI_WRAP_STATEMENT("c", cali_channel_is_active(trace));
  report(0);
  cali::write_report_for_query(trace, "select sum(", 0, std::cout);
  cali_delete_channel(trace);
}

void region_profile() {
  cali::RegionProfile profile;
  profile.start();
  {
    const cali::Function outer("outer");
    usleep(2000);
    cali::Loop loop("steps");
    CALI_CXX_MARK_SCOPE("outer");
    usleep(3000);
  }
  auto [exclusive, inside, all] = profile.exclusive_region_times();
  auto inclusive = std::get<0>(profile.inclusive_region_times());
  const auto loops = std::get<0>(profile.exclusive_region_times("loop"));
  std::cout << std::boolalpha << "both visits: " << (exclusive["outer"] >= 0.005)
            << "\ncounted once: " << (inclusive["outer"] == inside && inside <= all)
            << "\nloops alone: " << (loops.size() == 1 && loops.at("steps") >= 0.003);
  profile.clear();
  std::cout << "\nafter clear: " << std::get<0>(profile.inclusive_region_times()).size() << '\n';
}

void attributes() {
  const cali_id_t size = cali_create_attribute("size", CALI_TYPE_INT, CALI_ATTR_SKIP_EVENTS);
  cali_set_int64(size, INT64_MIN);
  cali_set_uint_byname("big", UINT64_MAX);
  cali_set_global_double_byname("dt", 1234567.8901234567);
  cali_set_global_int64_byname("cells", 1LL << 40);
  cali_begin_string_byname("stage", "outer");
  cali_begin_string_byname("stage", "a,b=c");
  const cali_id_t note = cali_create_attribute("note", CALI_TYPE_DOUBLE, CALI_ATTR_ASVALUE);
  const cali_variant_t half = cali_make_variant_from_double(0.5);
  cali_push_snapshot(CALI_SCOPE_THREAD, 1, &note, &half);
  cali_end_byname("stage");

  cali::Caliper caliper;
  std::cout << caliper.get(caliper.get_attribute("stage")).value() << ' '
            << cali::Variant(cali_get(size)) << ' ' << cali_type2string(cali_attribute_type(note))
            << ' ' << cali_variant_is_empty(cali_get(note)) << ' '
            << cali_get_current_region_or("none") << '\n'
            << std::flush;
  cali_end_byname("stage");
  cali::Annotation("weight", {{"attribute.unit", cali::Variant("kg")}}).set(2.5);
}

void misuse() {
  cali_begin_region(nullptr);
  cali_begin_int(12345, 1);
  cali_set_int_byname("n", 1);
  cali_set_string_byname("n", "many");
  cali_create_attribute("untyped", CALI_TYPE_INV, 0);
  cali_config_set("CALI_CONFIG", "spot");
  cali_channel_flush(77, 0);
  errno = EDOM;
  cali_end_byname("nothing");
  std::cout << (errno == EDOM ? "errno stays\n" : "errno changed\n");
}

/// One address holds different names, and one name has different addresses.
void reused_buffer() {
  char name[8];
  for (int i = 0; i < 9; ++i) {
    std::snprintf(name, sizeof name, "r%d", i % 3);
    CALI_MARK_BEGIN(name);
    CALI_MARK_END(std::string(name).c_str());
    CALI_MARK_BEGIN("r0");
    CALI_MARK_END("r0");
  }
}

/// As in OpenMP: the main thread is in `tile` itself when the worker starts its own.
void team() {
  CALI_CXX_MARK_SCOPE("solve");
  CALI_CXX_MARK_SCOPE("tile");
  std::thread([] { CALI_CXX_MARK_SCOPE("tile"); }).join();
}

/// One worker serves one region of the main thread after another.
void pool() {
  std::atomic<int> turn = 0;
  const auto take = [&](int wanted, const auto& work) {
    while (turn != wanted) usleep(100);
    work();
    ++turn;
  };
  std::thread worker([&] {
    for (const int own : {1, 3}) take(own, [] { CALI_CXX_MARK_SCOPE("task"); });
  });
  for (const int own : {0, 2}) {
    CALI_CXX_MARK_SCOPE(own == 0 ? "first" : "second");
    take(own, [] {});
    while (turn != own + 2) usleep(100);
  }
  worker.join();
}

/// The request is pending while the thread writes its blocks, and must wait for the program.
void cancelled() {
  pthread_t thread{};
  const auto work = [](void*) -> void* {
    pthread_cancel(pthread_self());
    for (int i = 0; i < 9000; ++i) CALI_CXX_MARK_SCOPE("work");
    return nullptr;
  };
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_join(thread, nullptr);
}

void manager() {
  cali::ConfigManager manager;
  cali::ConfigManager::argmap_t extras;
  manager.set_default_parameter("output", "stdout");
  manager.set_default_parameter_for_config("runtime-report", "query",
                                           "select region where region format expand");
  manager.add("runtime-report,mine=3,flag", extras);
  for (const auto& [key, value] : extras) std::cout << key << '=' << value << '\n';
  std::cout << manager.check("spott") << '\n'
            << manager.error() << manager.get_all_channels().size() << '\n';
  std::cout << cali::ConfigManager::get_config_docstrings().size() << " recipes\n";
  manager.start();
  CALI_CXX_MARK_FUNCTION;
  manager.get_channel("runtime-report")->flush();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> uses{{"classic", classic},
                                               {"steps", steps},
                                               {"queries", queries},
                                               {"region-profile", region_profile},
                                               {"attributes", attributes},
                                               {"misuse", misuse},
                                               {"reused-buffer", reused_buffer},
                                               {"team", team},
                                               {"pool", pool},
                                               {"cancelled", cancelled},
                                               {"manager", manager}};
  uses.at(argv[1])();
}

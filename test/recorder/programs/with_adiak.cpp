// Does what its arguments say, in their order, with the Adiak of fake_adiak.cpp.

#include <caliper/cali_annotations.h>
#include <caliper/cali_channels.h>

#include <cstring>
#include <utility>

extern "C" {
void adiak_fini();
void adiak_clean();
void set_every_type();
void set_size();
void change_size();
void set_future_type();
}

int main(int argc, char** argv) {
  const std::pair<const char*, void (*)()> steps[]{
      {"start", cali_init},    {"flush", [] { cali_flush(0); }}, {"fini", adiak_fini},
      {"clean", adiak_clean},  {"types", set_every_type},        {"size", set_size},
      {"change", change_size}, {"future", set_future_type}};
  for (int i = 1; i < argc; ++i) {
    for (const auto& [name, step] : steps) {
      if (std::strcmp(argv[i], name) == 0) step();
    }
  }
}

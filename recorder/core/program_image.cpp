#include "recorder/core/program_image.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <span>

namespace caliq::recorder {
namespace {

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool contains(std::uintptr_t address) const {
    return address - begin < end - begin;
  }
};

template <std::size_t Capacity>
struct Ranges {
  std::array<Range, Capacity> items{};
  std::size_t count = 0;

  void add(Range range) {
    if (count < Capacity) items[count++] = range;
  }
  std::span<Range> all() { return {items.data(), count}; }
};

constinit Ranges<512> constants;
constinit Ranges<8> system_code;
constinit bool is_allocator_in_program = false;

struct Walk {
  std::array<std::uintptr_t, 2> system_functions;
  std::uintptr_t loader;
  bool is_permanent = true;
};

int visit_object(dl_phdr_info* object, std::size_t /*size*/, void* context) {
  Walk& walk = *static_cast<Walk*>(context);
  const bool is_loader = walk.loader != 0 && object->dlpi_addr == walk.loader;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
    const Range range{begin, begin + segment.p_memsz};
    if (walk.is_permanent) constants.add(range);
    const bool is_system = is_loader || range.contains(walk.system_functions[0]) ||
                           range.contains(walk.system_functions[1]);
    if (is_system && (segment.p_flags & PF_X) != 0) system_code.add(range);
  }
  // Objects are listed in the order of loading, so none before the loader came from dlopen.
  if (is_loader || walk.loader == 0) walk.is_permanent = false;
  return 0;
}

std::uintptr_t address_of(const char* function) {
  return reinterpret_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, function));
}

/// A program at a fixed address that takes that of `malloc`, as Python does, has a stub for it.
std::uintptr_t address_in_allocator() {
  void* address = dlsym(RTLD_DEFAULT, "malloc");
  Dl_info object{};
  void* symbol = nullptr;
  const bool is_stub = dladdr1(address, &object, &symbol, RTLD_DL_SYMENT) != 0 &&
                       symbol != nullptr && static_cast<ElfW(Sym)*>(symbol)->st_shndx == SHN_UNDEF;
  return is_stub ? address_of("malloc_usable_size") : reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace

void map_program_image() {
  Walk walk{{address_in_allocator(), address_of("gnu_get_libc_version")}, getauxval(AT_BASE)};
  dl_iterate_phdr(visit_object, &walk);
  // A static program has no loader.
  is_allocator_in_program = walk.loader == 0 || is_system_code(getauxval(AT_ENTRY));
  const std::span<Range> ranges = constants.all();
  std::ranges::sort(ranges, [](Range a, Range b) { return a.begin < b.begin; });
}

bool is_literal(const char* text) {
  const auto address = reinterpret_cast<std::uintptr_t>(text);
  const std::span<Range> ranges = constants.all();
  const auto found =
      std::ranges::partition_point(ranges, [&](Range range) { return range.end <= address; });
  return found != ranges.end() && found->contains(address);
}

bool has_allocator_in_program() {
  return is_allocator_in_program;
}

bool is_system_code(std::uintptr_t address) {
  const std::span<Range> ranges = system_code.all();
  return std::ranges::any_of(ranges, [&](Range range) { return range.contains(address); });
}

}  // namespace caliq::recorder

#include "query/exec/resources.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <thread>
#include <vector>

#include "format/io/file.hpp"
#include "format/value.hpp"

namespace caliq {
namespace {

/// The first line of a kernel's file; empty if there is no such file.
std::string first_line(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  std::array<char, 512> buffer{};
  const ssize_t size = file ? read(file.descriptor(), buffer.data(), buffer.size() - 1) : 0;
  const std::string text = size > 0 ? buffer.data() : "";
  return text.substr(0, text.find('\n'));
}

std::string own_control_group() {
  const std::string line = first_line("/proc/self/cgroup");
  return line.starts_with("0::/") && line.size() > 4 ? line.substr(3) : "";
}

/// A setting of a control group and of those above it, as a batch system sets them.
std::vector<std::string> control_group_settings(std::string group, const std::string& name) {
  std::vector<std::string> settings;
  for (;; group.erase(group.rfind('/'))) {
    settings.push_back(first_line("/sys/fs/cgroup" + group + '/' + name));
    if (group.empty()) return settings;
  }
}

unsigned usable_cores(const std::string& group) {
  cpu_set_t allowed;
  const bool has_mask = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  Cell cores =
      has_mask ? static_cast<Cell>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency();
  for (const std::string& setting : control_group_settings(group, "cpu.max")) {
    const std::size_t space = setting.find(' ');
    const auto quota = parse_cell(Type::uint64, setting.substr(0, space));
    const auto period = parse_cell(Type::uint64, setting.substr(space + 1));
    if (quota && period && *period > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  }
  return static_cast<unsigned>(std::max<Cell>(cores, 1));
}

std::size_t usable_memory(const std::string& group) {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::string& setting : control_group_settings(group, "memory.max")) {
    bytes = std::min<std::size_t>(bytes, parse_cell(Type::uint64, setting).value_or(bytes));
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

}  // namespace

Resources usable_resources() {
  const std::string group = own_control_group();
  return {usable_cores(group), usable_memory(group)};
}

}  // namespace caliq

#include "format/io/directory.hpp"

#include <dirent.h>
#include <algorithm>
#include <charconv>
#include <set>
#include "format/io/file.hpp"
#include "format/io/input.hpp"
#include "format/support/text.hpp"

namespace caliq {
namespace {

struct Entry {
  std::string name;
  bool is_regular;
};

std::vector<Entry> list(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
  if (!directory) fail_with_errno(path, "list");
  std::vector<Entry> entries;
  while (const dirent* entry = (errno = 0, readdir(directory.get()))) {
    const auto* name = static_cast<const char*>(entry->d_name);
    if (*name != '.') entries.push_back({name, entry->d_type == DT_REG});
  }
  if (errno != 0) throw system_error(path, "list");
  std::ranges::sort(
      entries, [](const Entry& a, const Entry& b) { return naturally_before(a.name, b.name); });
  return entries;
}

std::string as_prefix(const std::string& directory) {
  return directory + (directory.ends_with('/') ? "" : "/");
}

bool is_tau_metric(const std::string& prefix, const Entry& entry) {
  return entry.name.starts_with("MULTI__") && describe_input(prefix + entry.name).is_directory;
}

class DirectoryWalk {
 public:
  explicit DirectoryWalk(bool (*is_wanted)(const std::string&)) : is_wanted_(is_wanted) {}

  std::vector<std::string> files;

  void visit(const Input& directory) {
    // A link may lead to a directory a second time, or in a circle.
    if (!visited_.emplace(directory.device, directory.inode).second) return;
    const std::string prefix = as_prefix(directory.name);
    bool is_tau_run = false;
    for (const Entry& entry : list(directory.name)) {
      if (parse_tau_file_name(entry.name) || is_tau_metric(prefix, entry)) {
        if (!std::exchange(is_tau_run, true)) files.push_back(directory.name);
        continue;
      }
      std::string path = prefix + entry.name;
      const Input other = entry.is_regular ? Input() : describe_input(path);
      if (other.is_directory) {
        visit(other);
      } else if (is_wanted_(path)) {
        files.push_back(std::move(path));
      }
    }
  }

 private:
  bool (*is_wanted_)(const std::string&);
  std::set<std::pair<std::uint64_t, std::uint64_t>> visited_;
};

}  // namespace

std::vector<std::string> files_under(const std::string& directory,
                                     bool (*is_wanted)(const std::string& path)) {
  DirectoryWalk walk(is_wanted);
  walk.visit(describe_input(directory));
  return std::move(walk.files);
}

std::string_view without_compression(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

std::optional<TauFileName> parse_tau_file_name(std::string_view path) {
  constexpr std::string_view word = "profile";
  const std::string_view name = without_compression(file_name_of(path));
  if (!name.starts_with(word)) return std::nullopt;
  TauFileName parts;
  const char* at = name.data() + word.size();
  const char* const end = name.data() + name.size();
  for (std::int64_t* part : {&parts.node, &parts.context, &parts.thread}) {
    if (at == end || *at != '.') return std::nullopt;
    const auto [rest, error] = std::from_chars(at + 1, end, *part);
    if (error != std::errc()) return std::nullopt;
    at = rest;
  }
  return at == end ? std::optional(parts) : std::nullopt;
}

std::vector<std::string> tau_files_in(const std::string& directory) {
  const std::string prefix = as_prefix(directory);
  std::vector<std::string> files;
  for (const Entry& entry : list(directory)) {
    if (parse_tau_file_name(entry.name)) files.push_back(prefix + entry.name);
    if (!is_tau_metric(prefix, entry)) continue;
    for (const Entry& file : list(prefix + entry.name)) {
      if (parse_tau_file_name(file.name)) files.push_back(prefix + entry.name + '/' + file.name);
    }
  }
  return files;
}

bool naturally_before(std::string_view a, std::string_view b) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto take_number = [&](std::string_view text, std::size_t& at) {
    while (at < text.size() && text[at] == '0') ++at;
    const std::size_t begin = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    return std::pair(at - begin, text.substr(begin, at - begin));
  };
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size() && j < b.size()) {
    if (is_digit(a[i]) && is_digit(b[j])) {
      const auto order = take_number(a, i) <=> take_number(b, j);
      if (std::is_neq(order)) return std::is_lt(order);
    } else if (a[i++] != b[j++]) {
      return a.substr(i - 1, 1) < b.substr(j - 1, 1);
    }
  }
  return i == a.size() && j == b.size() ? a < b : i == a.size();
}

}  // namespace caliq

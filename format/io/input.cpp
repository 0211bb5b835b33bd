#include "format/io/input.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "format/io/bytes.hpp"
#include "format/io/file.hpp"

namespace caliq {
namespace {

using Status = struct stat;

Input describe(std::string name, const Status& status) {
  // Files under /proc claim to be empty, so an empty file is read like a pipe.
  const bool is_sized = S_ISREG(status.st_mode) && status.st_size > 0;
  return {.name = std::move(name),
          .size = is_sized ? static_cast<std::uint64_t>(status.st_size) : 0,
          .is_stream = !is_sized && !S_ISDIR(status.st_mode),
          .is_directory = S_ISDIR(status.st_mode),
          .device = status.st_dev,
          .inode = status.st_ino};
}

Input standard_input() {
  const std::string name = "stdin";
  Status status{};
  if (fstat(STDIN_FILENO, &status) != 0) throw system_error(name, "read");
  if (lseek(STDIN_FILENO, 0, SEEK_CUR) != 0) status.st_size = 0;  // partly read: go on from there
  Input input = describe(name, status);
  input.file = std::make_shared<File>(File::duplicate(STDIN_FILENO, name));
  return input;
}

std::string_view without_compression(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

/// Most JSON beside a run's data is something else, such as its settings.
bool holds_trace_events(const std::string& path) {
  const Input input = describe_input(path);
  if (input.is_stream) return false;
  const std::unique_ptr<Bytes> bytes = open_bytes(input);
  std::string text(16 << 10, '\0');
  const auto mentions = [&](std::string_view key) { return text.find(key) != std::string::npos; };
  constexpr std::string_view list_key = "\"traceEvents\"";
  // An object may have long metadata before its events.
  constexpr std::size_t most_searched = 16 << 20;
  for (std::size_t offset = 0; offset < most_searched; offset += text.size() - list_key.size()) {
    const std::size_t wanted = text.size();
    text.resize(bytes->read(offset, text));
    if (mentions(list_key) || (offset == 0 && mentions("\"ph\"") && mentions("\"pid\"")))
      return true;
    if (text.size() < wanted) break;
    bytes->release(offset);
  }
  return false;
}

bool is_data_file(const std::string& path) {
  const std::string_view name = without_compression(path);
  return name.ends_with(".cali") || name.ends_with(".pfw") || name.ends_with(".trace.json") ||
         (name.ends_with(".json") && holds_trace_events(path));
}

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
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return naturally_before(a.name, b.name); });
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
      } else if (is_data_file(path)) {
        files.push_back(std::move(path));
      }
    }
  }

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> visited_;
};

}  // namespace

Input memory_input(std::string name, std::string content) {
  const std::uint64_t size = content.size();
  return {.name = std::move(name),
          .size = size,
          .content = std::make_shared<std::string>(std::move(content))};
}

Input describe_input(const std::string& path) {
  if (path == "-") return standard_input();
  Status status{};
  stat(path.c_str(), &status);
  return describe(path, status);
}

std::vector<std::string> data_files_under(const std::string& directory) {
  DirectoryWalk walk;
  walk.visit(describe_input(directory));
  if (walk.files.empty())
    throw Error(directory, "no .cali files, traces or TAU profiles are in this directory");
  return std::move(walk.files);
}

std::optional<TauFileName> parse_tau_file_name(std::string_view path) {
  constexpr std::string_view word = "profile";
  const std::string_view name = without_compression(path.substr(path.rfind('/') + 1));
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

void make_rereadable(Input& input) {
  const bool is_missing = input.inode == 0;
  if (!input.is_stream || is_missing) return;
  const auto source =
      input.file ? input.file : std::make_shared<File>(File::open(input.name, O_RDONLY));
  auto copy = std::make_shared<File>(File::temporary());
  std::vector<char> buffer(std::size_t{1} << 20);
  while (const std::size_t count = source->read_some(buffer)) {
    copy->write({buffer.data(), count});
    input.size += count;
  }
  input.file = std::move(copy);
  input.is_stream = false;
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

#include "format/io/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>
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

}  // namespace caliq

#include "format/io/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include "format/io/directory.hpp"
#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

using Status = struct stat;

/// The standard stream that is open on this file, as it is for /dev/stdout; else -1.
int standard_stream_for(const Status& status) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    Status open{};
    if (fstat(descriptor, &open) == 0 && open.st_dev == status.st_dev &&
        open.st_ino == status.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

/// The file that a chain of links ends at, even if it does not exist yet.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links; ++i) {
    std::error_code not_a_link;
    const auto target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

bool is_part_of(const Input& input, const Status& file) {
  if (!input.is_directory) return input.device == file.st_dev && input.inode == file.st_ino;
  const std::vector<std::string> profiles = tau_files_in(input.name);
  return std::ranges::any_of(
      profiles, [&](const std::string& path) { return is_part_of(describe_input(path), file); });
}

}  // namespace

void refuse_compressed_name(const std::string& path) {
  if (path.ends_with(".gz") || path.ends_with(".zst"))
    throw Error(path,
                "the output would not be compressed as this name says; use --compact, or a pipe");
}

FileOutput::FileOutput(const std::string& path, std::span<const Input> inputs) {
  const bool is_standard = path.empty() || path == "-";
  const std::string name = is_standard ? "stdout" : path;
  Status status{};
  const bool exists =
      (is_standard ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status)) == 0;
  if (!exists && errno != ENOENT) throw system_error(name, "open");
  for (const Input& input : inputs) {
    if (S_ISREG(status.st_mode) && is_part_of(input, status)) {
      throw Error(name, fill_in("the output would overwrite the input {}", input.name));
    }
  }

  if (const int stream = exists ? standard_stream_for(status) : -1; stream >= 0) {
    file_ = File::duplicate(stream, name);
  } else if (exists && !S_ISREG(status.st_mode)) {
    file_ = File::open(path, O_WRONLY);
  } else {
    if (exists && access(path.c_str(), W_OK) != 0) throw system_error(path, "write");
    open_draft(path);
    if (exists) fchmod(file_.descriptor(), status.st_mode & 0777);
  }
#ifdef F_SETPIPE_SZ
  if (S_ISFIFO(status.st_mode)) fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);
#endif
}

void FileOutput::open_draft(const std::string& path) {
  const std::filesystem::path target = follow_links(path);
  if (!target.has_filename()) throw Error(path, "the output must be a file, not a directory");
  final_path_ = target;
  std::error_code failure;
  if (target.has_parent_path()) std::filesystem::create_directories(target.parent_path(), failure);
  if (failure) throw Error(path, "cannot create its directory: " + failure.message());
  for (int attempt = 0; !file_; ++attempt) {
    const std::string draft = target.parent_path() / fill_in(".caliq-{}-{}", getpid(), attempt);
    file_ = File(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path);
    if (file_) {
      draft_path_ = draft;
    } else if (errno != EEXIST) {
      throw system_error(path, "create a file in its directory");
    }
  }
}

FileOutput::~FileOutput() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

bool FileOutput::is_terminal() const {
  return isatty(file_.descriptor()) != 0;
}

void FileOutput::commit() {
  file_.close();
  if (draft_path_.empty()) return;
  if (std::rename(draft_path_.c_str(), final_path_.c_str()) != 0) {
    throw system_error(file_.name(), "replace");
  }
  draft_path_.clear();
}

}  // namespace caliq

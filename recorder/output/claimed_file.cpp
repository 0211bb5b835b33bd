#include "recorder/output/claimed_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <deque>
#include <filesystem>
#include <map>

#include "recorder/core/clock.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/world.hpp"

namespace caliq::recorder {
namespace {

using Status = struct stat;

/// Files stay locked after their channels are done, but not in numbers that would use up the
/// program's descriptors.
constexpr std::size_t most_idle_files = 16;

struct Claims {
  std::map<std::string, std::shared_ptr<ClaimedFile>> by_path;
  std::deque<std::shared_ptr<ClaimedFile>> idle;
  bool is_in_child = false;
};

constinit std::mutex claims_mutex;

Claims& claims() {
  static Claims& instance = *new Claims;
  return instance;
}

/// out.cali becomes out.PID.cali, then out.PID-2.cali.
std::string alternative(std::string path, unsigned attempt) {
  const std::size_t dot = path.rfind('.');
  const bool has_suffix = dot != std::string::npos && dot > path.rfind('/') + 1;
  return path.insert(
      has_suffix ? dot : path.size(),
      '.' + std::to_string(getpid()) + (attempt > 1 ? '-' + std::to_string(attempt) : ""));
}

/// Process ids come round again, so a name that has one may hold what another process measured.
/// Only a file of an earlier run, under the name that was asked for, is ever replaced.
bool holds_a_siblings_data(const std::string& path, bool is_alternative) {
  Status status{};
  const bool has_siblings =
      claims().is_in_child || (world.phase == World::Phase::absent && is_one_of_several());
  if (!is_alternative && !has_siblings) return false;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return false;
  const auto milliseconds = [](timespec time) {
    return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  };
  constexpr int coarseness = 20;  // of the clock that stamps files
  return is_alternative || milliseconds(status.st_mtim) + coarseness >= milliseconds(start_time());
}

}  // namespace

void make_directories_for(const std::string& path) {
  std::error_code failure;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), failure);
  if (failure) throw Error(path, "cannot create its directory: " + failure.message());
}

std::mutex& ClaimedFile::list_mutex() {
  return claims_mutex;
}

ClaimedFile::ClaimedFile(File file) : file_(std::move(file)) {
  note_identity();
}

void ClaimedFile::note_identity() {
  Status status{};
  fstat(file_.descriptor(), &status);
  inode_ = status.st_ino;
  is_regular_ = S_ISREG(status.st_mode);
}

std::shared_ptr<ClaimedFile> ClaimedFile::claim(const std::string& path, bool is_stream) {
  const std::lock_guard lock(claims_mutex);
  constexpr unsigned most_attempts = 100;
  for (unsigned attempt = 0; attempt < most_attempts; ++attempt) {
    const std::string name = attempt == 0 ? path : alternative(path, attempt);
    std::shared_ptr<ClaimedFile>& file = claims().by_path[name];
    if (!file) {
      file.reset(new ClaimedFile);
      file->is_stale_ = true;
    }
    std::erase(claims().idle, file);
    const bool is_in_use = file.use_count() > 1;
    if (file->is_parents_ || (is_in_use && file->is_regular_ && (is_stream || file->is_stream_)))
      continue;
    if (!file->file_ && file->is_stale_ && holds_a_siblings_data(name, attempt > 0)) continue;
    if (!file->file_ && !file->open(name)) continue;
    file->is_stream_ = is_stream;
    if (attempt > 0)
      say_once(path + " is in use, so process " + std::to_string(getpid()) + " writes " + name);
    return file;
  }
  throw Error(path, "it is in use, and so are its alternatives");
}

bool ClaimedFile::open(const std::string& path) {
  make_directories_for(path);
  const bool is_new = access(path.c_str(), F_OK) != 0;
  // Without O_NONBLOCK, a pipe that nobody reads would hang the program.
  File file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666),
            path);
  if (!file) throw system_error(path, "open");
  file_ = std::move(file);
  note_identity();
  // A file system without locks gives another error, and the file is used as it is.
  if (is_regular_ && flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    file_ = {};
    return false;
  }
  path_ = path;
  is_unused_ = is_new;
  return true;
}

std::uint64_t ClaimedFile::size() const {
  Status status{};
  return !is_stale_ && fstat(file_.descriptor(), &status) == 0 ? status.st_size : 0;
}

void ClaimedFile::cut_to(std::uint64_t size) {
  Status status{};
  if (fstat(file_.descriptor(), &status) != 0 || status.st_ino != inode_) {
    // The number may be one of the program's own files by now, so it is not even closed.
    const std::string name = file_.name();
    file_.abandon();
    throw Error(name, "the program has closed it");
  }
  if (!is_regular_ || static_cast<std::uint64_t>(status.st_size) <= size) return;
  if (ftruncate(file_.descriptor(), static_cast<off_t>(size)) != 0)
    throw system_error(file_.name(), "write");
  lseek(file_.descriptor(), 0, SEEK_END);
}

void ClaimedFile::write(std::string_view bytes) {
  cut_to(std::exchange(is_stale_, false) ? 0 : ~std::uint64_t{0});
  is_unused_ = false;
  file_.write(bytes);
}

void ClaimedFile::move_to(ClaimedFile& other) {
  if (std::rename(path_.c_str(), other.path_.c_str()) != 0)
    throw system_error(other.path_, "replace");
  other.file_ = std::exchange(file_, {});
  other.note_identity();
  other.is_stale_ = std::exchange(is_stale_, true);
  other.is_unused_ = false;
}

void ClaimedFile::release() {
  const std::lock_guard lock(claims_mutex);
  const auto entry = claims().by_path.find(path_);
  if (entry == claims().by_path.end() || entry->second.use_count() > 2 || !file_) return;
  if (is_unused_) unlink(path_.c_str());
  if (is_unused_ || !is_regular_) return void(file_ = {});
  claims().idle.push_back(entry->second);
  if (claims().idle.size() <= most_idle_files) return;
  claims().idle.front()->file_ = {};
  claims().idle.pop_front();
}

void ClaimedFile::disown_all() {
  claims().idle.clear();
  claims().is_in_child = true;
  for (const auto& [path, file] : claims().by_path) {
    file->file_ = {};
    file->is_parents_ = file->is_regular_;
  }
}

}  // namespace caliq::recorder

#include "format/io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace caliq {
namespace {

/// Repeats a call that a signal interrupted, or that found a non-blocking descriptor not ready.
template <class Call>
ssize_t persist(int descriptor, short ready_when, const Call& call) {
  for (;;) {
    const ssize_t result = call();
    if (result >= 0 || (errno != EINTR && errno != EAGAIN)) return result;
    pollfd wait{descriptor, ready_when, 0};
    poll(&wait, 1, -1);
  }
}

}  // namespace

Error system_error(const std::string& name, std::string_view doing) {
  const std::string cause = std::generic_category().message(errno);
  return {name, "cannot " + std::string(doing) + ": " + cause};
}

void fail_with_errno(const std::string& name, std::string_view doing) {
  const int cause = errno;
  const Error error = system_error(name, doing);
  for (const int shortage : {EMFILE, ENFILE, ENOMEM, ENOSPC, EDQUOT, EFBIG}) {
    if (cause == shortage) throw Shortage(error);
  }
  throw Error(error);
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_with_errno(path, "open");
  return {descriptor, path};
}

File File::duplicate(int descriptor, const std::string& name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) fail_with_errno(name, "open");
  return {copy, name};
}

File File::temporary() {
  const char* setting = std::getenv("TMPDIR");
  const std::string directory = setting != nullptr && *setting != '\0' ? setting : "/tmp";
  std::string path = directory + "/caliq-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail_with_errno(directory, "create a temporary file");
  unlink(path.c_str());
  return {descriptor, "a temporary file in " + directory};
}

std::size_t File::read_some(std::span<char> out) const {
  const ssize_t count =
      persist(descriptor_, POLLIN, [&] { return ::read(descriptor_, out.data(), out.size()); });
  if (count < 0) fail_with_errno(name_, "read");
  return static_cast<std::size_t>(count);
}

std::string File::read_at_most(std::size_t size) const {
  std::string text;
  std::array<char, 4096> buffer{};
  for (std::size_t count = 0; text.size() < size && (count = read_some(buffer)) > 0;)
    text.append(buffer.data(), std::min(count, size - text.size()));
  return text;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> out) const {
  std::size_t done = 0;
  while (done < out.size()) {
    const ssize_t count = persist(descriptor_, POLLIN, [&] {
      return pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    });
    if (count < 0) fail_with_errno(name_, "read");
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = persist(descriptor_, POLLOUT,
                                  [&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0 && errno == EPIPE) throw PipeClosed(name_, "the pipe was closed");
    if (count < 0) fail_with_errno(name_, "write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    fail_with_errno(name_, "write");
  }
}

}  // namespace caliq

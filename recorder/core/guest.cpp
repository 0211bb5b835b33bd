#include "recorder/core/guest.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/support/hash.hpp"

namespace caliq::recorder {
namespace {

constexpr std::array write_signals{SIGPIPE, SIGXFSZ};

constinit std::mutex said_mutex;

struct Said {
  std::array<std::uint64_t, 50> hashes{};
  std::size_t count = 0;

  void say_if_new(const std::string& message, std::string_view last_words) {
    const std::uint64_t hash = hash_bytes(message);
    const std::lock_guard lock(said_mutex);
    if (count == hashes.size() || std::ranges::contains(hashes, hash)) return;
    hashes[count++] = hash;
    say(message);
    if (count == hashes.size()) say(last_words);
  }
};

constinit Said said;
constinit Said said_of_annotations;

iovec piece(std::string_view text) {
  return {const_cast<char*>(text.data()), text.size()};
}

}  // namespace

void say(std::string_view message) noexcept {
  const QuietWrites quiet;
  const std::array pieces{piece("caliq: "), piece(message), piece("\n")};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, pieces.data(), pieces.size());
}

void say_once(const std::string& message) noexcept {
  said.say_if_new(message, "further messages are left out");
}

void say_of_annotation(const std::string& message) noexcept {
  said_of_annotations.say_if_new(message, "further messages about annotations are left out");
}

std::mutex& message_mutex() {
  return said_mutex;
}

QuietWrites::QuietWrites() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : write_signals) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, &hosts_mask_);
}

QuietWrites::~QuietWrites() {
  sigset_t raised;
  sigemptyset(&raised);
  for (const int signal : write_signals) {
    if (sigismember(&hosts_mask_, signal) == 0) sigaddset(&raised, signal);
  }
  const timespec at_once{};
  while (sigtimedwait(&raised, nullptr, &at_once) > 0) {
  }
  pthread_sigmask(SIG_SETMASK, &hosts_mask_, nullptr);
}

}  // namespace caliq::recorder

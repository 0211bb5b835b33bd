#pragma once

// The manners of a library inside someone else's program: it says what went wrong, and goes on.

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>

namespace caliq::recorder {

/// One line on standard error.
void say(std::string_view message) noexcept;

/// The same, unless it has been said. After some dozens of messages it falls silent.
void say_once(const std::string& message) noexcept;

/// The same for a mistake in an annotation. However many there are, a lost output is still named.
void say_of_annotation(const std::string& message) noexcept;

/// Taken last, by those two.
std::mutex& message_mutex();

/// Whether this thread may hold a lock of the recorder or be half-way through a change.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::atomic<bool> is_inside =
    false;

/// Sets that while it lives.
class Inside {
 public:
  Inside() {
    is_inside.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    is_inside.store(false, std::memory_order_relaxed);
  }
};

/// Runs what an API call does: no exception leaves, errno stays, and a call that arrives from
/// inside another, as from a signal handler, is dropped.
template <class Action>
void guarded(const Action& action) noexcept {
  if (is_inside.load(std::memory_order_relaxed)) return;
  const Inside inside;
  const int hosts_errno = errno;
  try {
    action();
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say_once(error.what());
  }
  errno = hosts_errno;
}

/// The same for a call with a result, which is `otherwise` if it fails.
template <class Result, class Action>
Result guarded(Result otherwise, const Action& action) noexcept {
  guarded([&] { otherwise = action(); });
  return otherwise;
}

/// For one of several outputs, whose failure must not cost the others.
template <class Action>
void attempt(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    say_once(error.what());
  }
}

/// While it lives, the thread cannot be cancelled. Whatever may make a system call needs one,
/// since a cancellation would have to unwind through `guarded`.
class Uninterrupted {
 public:
  Uninterrupted() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hosts_state_); }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_setcancelstate(hosts_state_, nullptr); }

 private:
  int hosts_state_ = 0;
};

/// While it lives, a write to a closed pipe or past a size limit fails and raises no signal.
class QuietWrites {
 public:
  QuietWrites();
  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;
  ~QuietWrites();

 private:
  Uninterrupted uninterrupted_;
  sigset_t hosts_mask_{};
};

}  // namespace caliq::recorder

// Writing output takes locks and allocates, which a signal handler may do only if it has not
// interrupted the same. So the handler looks at where the thread was: inside the recorder or the C
// library it sets a timer to come back a moment later. A second timer ends the process whatever
// happens.
//
// An allocator that is linked into the program cannot be told from it by address. There a thread
// stands by to write the output, and waits for that lock like any other.

#include "recorder/core/termination.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "recorder/core/guest.hpp"
#include "recorder/core/program_image.hpp"
#include "recorder/core/stand_in.hpp"

namespace caliq::recorder {
namespace {

using Action = struct sigaction;

constexpr long retry_nanoseconds = 200'000;
constexpr int most_retries_in_system_code = 5'000;
constexpr time_t seconds_to_finish = 30;

using Finish = void (*)();

constinit Finish finish_function = nullptr;
constinit std::atomic<int> retries = 0;
constinit std::atomic<int> retry_timer = -1;
constinit std::atomic<int> first_signal = 0;
constinit std::atomic_flag is_finishing;
constinit std::atomic<bool> lost_stand_in = false;  ///< in a fork, and has not annotated since

/// By system calls, since the library's timers allocate. -1 if there is none to be had.
int make_timer(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  int timer = -1;
  return syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 ? timer : -1;
}

bool set_timer(int timer, timespec delay) {
  const itimerspec once{{}, delay};
  return syscall(SYS_timer_settime, timer, 0, &once, nullptr) == 0;
}

/// Not if it was waiting in the kernel: the allocator does not wait while it holds its lock.
bool was_in_system_code([[maybe_unused]] const mcontext_t& machine) {
#if defined(__x86_64__)
  const auto address = static_cast<std::uintptr_t>(machine.gregs[REG_RIP]);
  const bool was_interrupted = machine.gregs[REG_RAX] == -EINTR;
  constexpr std::string_view system_call = "\x0f\x05";
#elif defined(__aarch64__)
  const std::uintptr_t address = machine.pc;
  const bool was_interrupted = static_cast<long>(machine.regs[0]) == -EINTR;
  constexpr std::string_view system_call("\x01\x00\x00\xd4", 4);
#else
  const std::uintptr_t address = 0;
  const bool was_interrupted = false;
  constexpr std::string_view system_call;
#endif
  if (!is_system_code(address) || was_interrupted) return false;
  const auto* next = reinterpret_cast<const char*>(address);  // NOLINT(performance-no-int-to-ptr)
  return std::string_view(next, system_call.size()) != system_call;
}

void die_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
}

void finish_and_die() {
  finish_function();
  die_of(first_signal);
}

/// Holds the program up meanwhile, but for moments: it may have a lock that the stand-in needs.
void wait_for_stand_in() {
  constexpr timespec a_while{0, 50 * retry_nanoseconds};
  nanosleep(&a_while, nullptr);
  set_timer(retry_timer, {0, retry_nanoseconds});
}

void finish_when_safe(const mcontext_t& machine) {
  const bool must_wait = is_inside.load(std::memory_order_relaxed) ||
                         (was_in_system_code(machine) && ++retries <= most_retries_in_system_code);
  if (must_wait && set_timer(retry_timer, {0, retry_nanoseconds})) return;
  if (!is_finishing.test_and_set()) finish_and_die();
}

void on_termination(int signal, siginfo_t* /*details*/, void* context) {
  const int hosts_errno = errno;
  // A handler of the program's that calls the one it replaced decides for itself what follows.
  Action current{};
  if (sigaction(signal, nullptr, &current) != 0 || current.sa_sigaction != on_termination) return;

  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    limit_time_to_finish();
    retry_timer = make_timer(signal);
  }
  if (lost_stand_in) die_of(signal);  // there is nothing to write
  wake_stand_in() ? wait_for_stand_in()
                  : finish_when_safe(static_cast<ucontext_t*>(context)->uc_mcontext);
  errno = hosts_errno;
}

}  // namespace

void finish_on_termination(void (*finish)()) {
  if (std::exchange(finish_function, finish) != nullptr) return;
  // ThreadSanitizer delivers signals outside its allocator, and forbids a new thread after a fork.
  if (has_allocator_in_program() && dlsym(RTLD_DEFAULT, "__tsan_init") == nullptr) {
    start_stand_in(finish_and_die);
    static constinit thread_local bool has_paused = false;
    const auto in_parent = [] {
      if (has_paused) start_stand_in(finish_and_die);
    };
    const auto in_child = [] {
      forget_stand_in();
      lost_stand_in = true;
    };
    pthread_atfork([] { has_paused = pause_stand_in(); }, in_parent, in_child);
  }
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGXCPU}) {
    // A Python that starts later raises KeyboardInterrupt only if it finds no handler.
    if (signal == SIGINT && dlsym(RTLD_DEFAULT, "Py_Initialize") != nullptr) continue;
    Action action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = on_termination;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void guard_forked_child() {
  if (lost_stand_in && lost_stand_in.exchange(false)) start_stand_in(finish_and_die);
}

bool is_terminating() {
  return first_signal != 0;
}

void limit_time_to_finish() {
  set_timer(make_timer(SIGKILL), {seconds_to_finish, 0});
}

void end_if_terminating() {
  if (!is_terminating()) return;
  std::signal(first_signal, SIG_DFL);
  kill(getpid(), first_signal);
}

}  // namespace caliq::recorder

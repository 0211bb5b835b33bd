// Writing output takes locks and allocates, which a signal handler may do only if it has not
// interrupted the same. So the handler looks at where the thread was: inside the recorder or the C
// library it sets a timer to come back a moment later. A second timer ends the process whatever
// happens.

#include "recorder/core/termination.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "recorder/core/guest.hpp"
#include "recorder/core/program_image.hpp"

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

void on_termination(int signal, siginfo_t* /*details*/, void* context) {
  const int hosts_errno = errno;
  // A handler of the program's that calls the one it replaced decides for itself what follows.
  Action current{};
  if (sigaction(signal, nullptr, &current) != 0 || current.sa_sigaction != on_termination) return;

  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    limit_time_to_finish();
    retry_timer = make_timer(signal);
  }
  const bool must_wait = is_inside.load(std::memory_order_relaxed) ||
                         (was_in_system_code(static_cast<ucontext_t*>(context)->uc_mcontext) &&
                          ++retries <= most_retries_in_system_code);
  if ((must_wait && set_timer(retry_timer, {0, retry_nanoseconds})) ||
      is_finishing.test_and_set()) {
    errno = hosts_errno;
    return;
  }
  finish_function();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void finish_on_termination(void (*finish)()) {
  if (std::exchange(finish_function, finish) != nullptr) return;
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

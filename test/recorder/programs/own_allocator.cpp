// Has an allocator of its own, and gets SIGTERM while that holds its lock. With an argument, a
// child that it forks does so instead.

#include <caliper/cali.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

namespace {
std::mutex heap;
}

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-inconsistent-declaration-parameter-name)
extern "C" void* __libc_malloc(std::size_t size);

extern "C" [[gnu::visibility("default")]] void* malloc(std::size_t size) noexcept {
  const std::lock_guard lock(heap);
  return __libc_malloc(size);
}
// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-inconsistent-declaration-parameter-name)

int main(int argc, char** /*argv*/) {
  cali_init();
  if (int status = 0; argc > 1 && fork() != 0) {
    wait(&status);
    _exit(WIFSIGNALED(status) ? WTERMSIG(status) : 0);
  }
  for (int visit = 0; visit < 3; ++visit) {
    CALI_CXX_MARK_SCOPE("step");
  }
  {
    const std::lock_guard lock(heap);
    kill(getpid(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  std::this_thread::sleep_for(std::chrono::seconds(20));
}

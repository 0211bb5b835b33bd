// Has an allocator of its own, and gets SIGTERM while that holds its lock. With `fork`, a child
// does so instead. With `leave`, its first thread ends with pthread_exit before that.

#include <caliper/cali.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <mutex>
#include <string_view>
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

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  cali_init();
  if (int status = 0; mode == "fork" && fork() != 0) {
    wait(&status);
    _exit(WIFSIGNALED(status) ? WTERMSIG(status) : 0);
  }
  for (int visit = 0; visit < 3; ++visit) {
    CALI_CXX_MARK_SCOPE("step");
  }
  if (mode == "leave") pthread_exit(nullptr);
  {
    const std::lock_guard lock(heap);
    kill(getpid(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::this_thread::sleep_for(std::chrono::seconds(20));
}

#include "format/support/helper_thread.hpp"

#include <pthread.h>
#include <sched.h>

namespace caliq {

/// Linux may queue a new thread behind its parent for milliseconds, which is all that many queries
/// take. Barring it from this core for a moment moves it to another.
std::jthread start_helper(std::function<void()> work) {
  std::jthread thread(std::move(work));
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return thread;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  return thread;
}

}  // namespace caliq

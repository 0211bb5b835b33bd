#include "recorder/core/stand_in.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <csignal>

namespace caliq::recorder {
namespace {

constinit void (*stand_ins_work)() = nullptr;
sem_t is_up;
sem_t is_needed;

void wait_for(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {
  }
}

void* stand_by(void* /*unused*/) {
  sem_post(&is_up);
  wait_for(is_needed);
  stand_ins_work();
  return nullptr;
}

}  // namespace

bool start_stand_in(void (*work)()) {
  stand_ins_work = work;
  sem_init(&is_up, 0, 0);
  sem_init(&is_needed, 0, 0);
  sigset_t all;
  sigset_t hosts_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, stand_by, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &hosts_mask, nullptr);
  if (!has_started) return false;
  pthread_detach(thread);
  wait_for(is_up);  // a thread may allocate as it starts, and a fork must not find it doing so
  return true;
}

void wake_stand_in() {
  sem_post(&is_needed);
}

}  // namespace caliq::recorder

#include "recorder/core/stand_in.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdint>

#include "recorder/core/guest.hpp"

namespace caliq::recorder {
namespace {

enum class Duty : std::uint8_t { none, standing_by, called, paused, dismissed };

constinit std::atomic<Duty> duty = Duty::none;
constinit void (*stand_ins_work)() = nullptr;
pthread_t stand_ins_thread;
sem_t is_up;
sem_t has_news;

void wait_for(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {
  }
}

bool change_duty(Duty from, Duty to) {
  return duty.compare_exchange_strong(from, to);
}

void* stand_by(void* /*unused*/) {
  const bool is_wanted =
      change_duty(Duty::none, Duty::standing_by) || change_duty(Duty::paused, Duty::standing_by);
  sem_post(&is_up);
  if (is_wanted) wait_for(has_news);
  if (duty == Duty::called) stand_ins_work();
  return nullptr;
}

bool send_away(Duty next) {
  if (!change_duty(Duty::standing_by, next)) return false;
  const Uninterrupted uninterrupted;
  sem_post(&has_news);
  pthread_join(stand_ins_thread, nullptr);
  return true;
}

void dismiss(void* /*unused*/) {
  // Another thread's fork may change it meanwhile.
  for (Duty now = duty; now != Duty::called && now != Duty::dismissed; now = duty)
    now == Duty::standing_by ? send_away(Duty::dismissed) : change_duty(now, Duty::dismissed);
}

[[gnu::constructor]] void dismiss_when_this_thread_ends() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, dismiss);
    return made;
  }();
  pthread_setspecific(key, &duty);
}

}  // namespace

void start_stand_in(void (*work)()) {
  const Uninterrupted uninterrupted;
  stand_ins_work = work;
  sem_init(&is_up, 0, 0);
  sem_init(&has_news, 0, 0);
  sigset_t all;
  sigset_t hosts_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
  const bool has_started = pthread_create(&stand_ins_thread, nullptr, stand_by, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &hosts_mask, nullptr);
  if (has_started) wait_for(is_up);
}

bool wake_stand_in() {
  if (change_duty(Duty::standing_by, Duty::called)) sem_post(&has_news);
  return duty == Duty::called;
}

bool pause_stand_in() {
  return send_away(Duty::paused);
}

void forget_stand_in() {
  duty = Duty::none;
  dismiss_when_this_thread_ends();
}

}  // namespace caliq::recorder

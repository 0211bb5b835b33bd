#include "recorder/core/roster.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "recorder/core/guest.hpp"
#include "recorder/core/termination.hpp"

namespace caliq::recorder {

Roster::Roster() {
  registry();
  pthread_key_create(&end_hook_, on_thread_end);
}

Thread& Roster::join() {
  const std::lock_guard lock(mutex_);
  const bool is_main = main_.load() == nullptr && syscall(SYS_gettid) == getpid();
  threads_.reserve(threads_.size() + 1);
  current_thread = threads_.emplace_back(new Thread(is_main ? 0 : next_id_++));
  is_main ? main_.store(current_thread) : void(pthread_setspecific(end_hook_, current_thread));
  return *current_thread;
}

/// This runs after the destructors of the thread's own thread_local objects.
void Roster::on_thread_end(void* thread) {
  guarded([&] {
    const Uninterrupted uninterrupted;
    auto* ending = static_cast<Thread*>(thread);
    ending->mark(no_channel);
    current_thread = nullptr;
    Roster& self = roster();
    const std::lock_guard lock(self.mutex_);
    std::erase(self.threads_, ending);
    const std::unique_ptr<Thread> owner(ending);
    std::size_t open = 0;
    for (auto& attachments = ending->log.attachments(); !attachments.empty();)
      open = std::max(open, ending->log.detach(attachments.back()));
    registry().count("caliq.unclosed", open);
    ending->meters.select(0);
    leave_papi();
  });
}

void Roster::announce() {
  ++epoch_;
  for (Thread* thread : threads_) thread->log.set_deadline(0);
  const Recording mode = clock_is_tsc() ? Recording::by_tsc : Recording::by_system_clock;
  recording = active_.empty() ? Recording::off : mode;
}

void Roster::synchronise(Thread& thread) {
  const Uninterrupted uninterrupted;
  guard_forked_child();
  const std::lock_guard lock(mutex_);
  thread.adopt(active_, shared_);
}

template <class Visit>
void Roster::for_each_track(const Collector& collector, const Visit& visit) {
  for (Thread* thread : threads_) {
    const std::lock_guard lock(thread->log.mutex);
    if (EventLog::Attachment* attachment = thread->log.find(collector))
      visit(thread->log, *attachment);
  }
}

void Roster::activate(Collector& collector) {
  const std::lock_guard lock(mutex_);
  collector.active_since = ticks();
  active_.push_back(&collector);
  announce();
}

void Roster::deactivate(Collector& collector) {
  const std::lock_guard lock(mutex_);
  for_each_track(collector, [](EventLog& log, EventLog::Attachment& attachment) {
    log.catch_up(attachment);
    attachment.is_live = false;
  });
  std::erase(active_, &collector);
  announce();
}

void Roster::gather(Collector& collector, bool clears) {
  const std::lock_guard lock(mutex_);
  collector.start_result();
  for_each_track(collector, [&](EventLog& log, EventLog::Attachment& attachment) {
    log.catch_up(attachment);
    attachment.track->contribute(false);
    if (clears) attachment.track->clear();
  });
  if (clears) collector.clear();
}

std::size_t Roster::remove(Collector& collector) {
  const std::lock_guard lock(mutex_);
  std::erase(active_, &collector);
  std::size_t open = 0;
  for_each_track(collector, [&](EventLog& log, EventLog::Attachment& attachment) {
    open += log.detach(attachment);
  });
  announce();
  return open;
}

void Roster::share(const Key& key, Value value) {
  const std::lock_guard lock(mutex_);
  if (!std::ranges::contains(shared_keys_, &key)) shared_keys_.push_back(&key);
  shared_.apply(Op::share, key, value, 0);
  announce();
}

void Roster::replay_idle_logs() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  for (Thread* thread : threads_) {
    const std::unique_lock log_lock(thread->log.mutex, std::try_to_lock);
    if (log_lock && thread->log.is_overdue()) thread->log.replay();
  }
}

void Roster::lock_for_fork() {
  mutex_.lock();
  for (Thread* thread : threads_) thread->log.mutex.lock();
}

void Roster::unlock_after_fork() {
  for (Thread* thread : threads_) thread->log.mutex.unlock();
  mutex_.unlock();
}

void Roster::restart_in_child() {
  for (Thread* thread : threads_) {
    if (thread == current_thread) continue;
    thread->log.mutex.unlock();
    left_behind_.push_back(thread);
  }
  std::erase_if(threads_, [](const Thread* thread) { return thread != current_thread; });
  if (current_thread != nullptr) current_thread->restart();
}

}  // namespace caliq::recorder

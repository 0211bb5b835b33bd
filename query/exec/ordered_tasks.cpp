#include "query/exec/ordered_tasks.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>

#include <exception>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "format/support/helper_thread.hpp"

namespace caliq {
namespace {

/// Unwinds a task after an earlier one has failed.
struct Cancelled {};

}  // namespace

class Gates {
 public:
  void wait(Gate gate, std::uint64_t ticket) {
    Line& line = lines_.at(static_cast<std::size_t>(gate));
    const auto may_go = [&] { return line.next == ticket || stopped_; };
    // The task ahead is usually microseconds away, which is less than it takes to wake a thread.
    constexpr int spins = 500;
    for (int i = 0; i < spins && !may_go(); ++i) std::this_thread::yield();
    if (!may_go()) {
      std::unique_lock lock(mutex_);
      line.moved.wait(lock, may_go);
    }
    if (stopped_) throw Cancelled();
  }

  void pass(Gate gate, std::uint64_t ticket) {
    Line& line = lines_.at(static_cast<std::size_t>(gate));
    const std::lock_guard lock(mutex_);
    if (ticket != line.next) {
      line.passed_early.insert(ticket);
      return;
    }
    do {
      ++ticket;
    } while (line.passed_early.erase(ticket) > 0);
    line.next = ticket;
    line.moved.notify_all();
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    for (Line& line : lines_) line.moved.notify_all();
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  struct Line {
    std::atomic<std::uint64_t> next = 0;
    std::set<std::uint64_t> passed_early;
    std::condition_variable moved;
  };

  std::mutex mutex_;
  std::array<Line, gate_count> lines_;
  std::atomic<bool> stopped_ = false;
};

Turn::~Turn() {
  for (std::size_t gate = 0; gate < gate_count; ++gate) leave(static_cast<Gate>(gate));
}

void Turn::enter(Gate gate) {
  gates_.wait(gate, ticket_);
}

void Turn::leave(Gate gate) {
  if (!std::exchange(has_left_.at(static_cast<std::size_t>(gate)), true))
    gates_.pass(gate, ticket_);
}

namespace {

class Crew {
 public:
  void work(TaskRunner& runner) {
    while (!gates_.stopped()) {
      std::unique_lock lock(take_mutex_);
      Turn turn(gates_, next_ticket_++);
      try {
        if (!runner.take()) return;
        lock.unlock();
        runner.run(turn);
      } catch (const Cancelled&) {
        return;
      } catch (...) {
        fail(turn);
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void fail(Turn& turn) {
    const std::exception_ptr failure = std::current_exception();
    try {
      turn.in_order(Gate::fail, [&] {
        failure_ = failure;
        gates_.stop();
      });
    } catch (const Cancelled&) {
      // An earlier task's error stands.
    }
  }

  Gates gates_;
  std::mutex take_mutex_;
  std::uint64_t next_ticket_ = 0;
  std::exception_ptr failure_;
};

class IndexedRunner final : public TaskRunner {
 public:
  IndexedRunner(std::size_t& next, std::size_t count, IndexedTask task)
      : next_(next), count_(count), task_(std::move(task)) {}

  bool take() override { return (index_ = next_++) < count_; }
  void run(Turn& turn) override { task_(index_, turn); }

 private:
  std::size_t& next_;
  std::size_t count_;
  IndexedTask task_;
  std::size_t index_ = 0;
};

}  // namespace

void run_tasks(unsigned threads, const std::function<std::unique_ptr<TaskRunner>()>& make_runner) {
  std::vector<std::unique_ptr<TaskRunner>> runners(std::max(threads, 1U));
  std::ranges::generate(runners, make_runner);
  Crew crew;
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < runners.size(); ++i) {
        helpers.push_back(start_helper([&crew, &runner = *runners[i]] { crew.work(runner); }));
      }
    } catch (const std::system_error&) {
      // Login nodes limit threads. Fewer give the same result.
    }
    crew.work(*runners.front());
  }
  crew.rethrow_failure();
}

void run_indexed_tasks(unsigned threads, std::size_t count,
                       const std::function<IndexedTask()>& make_task) {
  std::size_t next = 0;
  run_tasks(static_cast<unsigned>(std::min<std::size_t>(threads, count)),
            [&] { return std::make_unique<IndexedRunner>(next, count, make_task()); });
}

}  // namespace caliq

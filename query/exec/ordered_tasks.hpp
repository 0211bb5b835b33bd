#pragma once

// Threads that work side by side and still act in a fixed order. Tasks are numbered as they are
// taken, and pass each gate in that order, so what happens at a gate does not depend on the number
// of threads. A task that has no use for a gate does not wait at it.

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

namespace caliq {

/// In the order in which a task meets them.
enum class Gate : std::uint8_t {
  bind,    ///< resolve a chunk against the catalog
  report,  ///< give warnings
  carry,   ///< hand the start of a run on to the task that has its end
  runs,    ///< tally the runs, and apply a limit
  define,  ///< number what `commit` will refer to: nodes to write, or groups
  commit,  ///< merge or write the task's result
  fail,    ///< raise its error, unless an earlier task has
};
inline constexpr std::size_t gate_count = 7;

class Gates;

/// One task's place in the order.
class Turn {
 public:
  Turn(Gates& gates, std::uint64_t ticket) : gates_(gates), ticket_(ticket) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  /// Runs `step` once every earlier task is past `gate`. Use each gate once in a round.
  template <class Step>
  void in_order(Gate gate, const Step& step) {
    enter(gate);
    step();
    if (is_last_round_) leave(gate);
  }

  /// The same, but stays at the gate, to come back with more.
  template <class Step>
  void early_in_order(Gate gate, const Step& step) {
    enter(gate);
    step();
  }

  /// A task with more than one batch must hold on to the gates until its last.
  void set_last_round(bool is_last) { is_last_round_ = is_last; }

 private:
  void enter(Gate gate);
  void leave(Gate gate);

  Gates& gates_;
  std::uint64_t ticket_;
  bool is_last_round_ = true;
  std::array<bool, gate_count> has_left_{};
};

/// One thread's side of a job.
class TaskRunner {
 public:
  virtual ~TaskRunner() = default;

  /// Claims the next task, or says that none is left. Calls by all threads are serialised.
  virtual bool take() = 0;

  virtual void run(Turn& turn) = 0;
};

/// Runs all tasks on up to `threads` threads, the caller's included. If tasks throw, the error of
/// the earliest is thrown, and no later task gets through a gate that it had not yet passed.
void run_tasks(unsigned threads, const std::function<std::unique_ptr<TaskRunner>()>& make_runner);

/// Runs tasks 0 to `count` - 1. `make_task` is called once for each thread.
using IndexedTask = std::function<void(std::size_t index, Turn& turn)>;
void run_indexed_tasks(unsigned threads, std::size_t count,
                       const std::function<IndexedTask()>& make_task);

}  // namespace caliq

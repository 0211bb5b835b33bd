#include "query/exec/scan.hpp"

#include <algorithm>
#include <atomic>
#include <caliq/error.hpp>
#include <map>
#include <mutex>

#include "format/encodings.hpp"
#include "format/io/file.hpp"

namespace caliq {
namespace {

constexpr std::uint64_t small_input_bytes = 256 << 10;
constexpr std::uint64_t brief_bytes = 2 << 20;
constexpr std::uint64_t task_bytes = 384 << 10;
constexpr std::size_t task_inputs = 256;
/// Small inputs may be large once decompressed; then a task takes several rounds.
constexpr std::size_t round_weight = 16 << 20;

bool is_small(const Input& input) {
  return !input.is_stream && !input.is_directory && input.size <= small_input_bytes;
}

/// The first fault of each bad input, by its index, for a scan that goes on past them.
class Faults {
 public:
  void add(std::size_t input, std::size_t chunk, const Error& error) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = faults_.try_emplace(input, chunk, error.what());
    if (!is_new && chunk < entry->second.first) entry->second = {chunk, error.what()};
  }

  bool has_any_before(std::size_t input, std::size_t chunk) {
    const std::lock_guard lock(mutex_);
    const auto found = faults_.find(input);
    return found != faults_.end() && found->second.first <= chunk;
  }

  [[nodiscard]] const auto& all() const { return faults_; }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::pair<std::size_t, std::string>> faults_;
};

struct Part {
  std::size_t input = 0;
  std::size_t number = 0;  ///< among its input's chunks
  std::shared_ptr<Reader> reader;
  std::unique_ptr<Chunk> chunk;
};

/// Walks over the chunks of a range of inputs.
struct Cursor {
  std::size_t input = 0;
  std::size_t end = 0;
  std::size_t chunks = 0;
  std::shared_ptr<Reader> reader = nullptr;
};

class Scan {
 public:
  Scan(const Job& job, std::span<const Input> inputs, const ReadRequest& request,
       const ScanObserver& observer, Faults* faults)
      : job_(job), inputs_(inputs), request_(request), observer_(observer), faults_(faults) {
    for (const Input& input : inputs) total_bytes_ += input.size;
    has_stream_ = std::ranges::any_of(
        inputs, [](const Input& input) { return input.is_stream || input.is_directory; });
  }

  InputExtent run(Stage& stage) {
    const bool is_one_task =
        !has_stream_ && total_bytes_ <= small_input_bytes && inputs_.size() <= task_inputs;
    run_tasks(is_one_task ? 1 : job_.threads,
              [&] { return std::make_unique<Runner>(*this, stage.worker()); });
    return {rows_, runs_, inputs_.size()};
  }

 private:
  class Runner final : public TaskRunner {
   public:
    Runner(Scan& scan, std::unique_ptr<Stage::Worker> worker)
        : scan_(scan), worker_(std::move(worker)), demand_(scan.request_, worker_->pruner()) {
      demand_.takes_transient_shapes = worker_->takes_transient_shapes();
    }

    bool take() override { return scan_.take(next_, small_); }

    void run(Turn& turn) override {
      if (!next_.chunk) next_ = scan_.next_part(small_);
      do {
        batch_.clear();
        bool may_hand_over = false;
        for (std::size_t weight = 0; next_.chunk && weight < round_weight;) {
          const Chunk* previous = parts_.empty() ? nullptr : parts_.back().chunk.get();
          const Part& part = parts_.emplace_back(std::move(next_));
          scan_.attempt(part, [&] { part.chunk->scan(batch_, previous); });
          weight += part.chunk->weight();
          may_hand_over = part.chunk->may_hand_over();
          if (!may_hand_over) next_ = scan_.next_part(small_);
        }
        turn.set_last_round(!next_.chunk && !may_hand_over);
        run_round(turn);
        if (may_hand_over) hand_over(parts_.back());
        parts_.clear();
      } while (next_.chunk);
    }

   private:
    /// Later chunks of the input are already taken, so this task reads the rest of it alone.
    void hand_over(const Part& part) {
      scan_.attempt(part, [&] {
        if (const Source* rest = part.chunk->rest()) {
          small_ = {part.input, std::max(small_.end, part.input + 1), part.number + 1,
                    open_reader(*rest)};
        }
      });
      next_ = scan_.next_part(small_);
    }

    void run_round(Turn& turn) {
      turn.in_order(Gate::bind, [&] { scan_.bind(parts_, batch_); });
      for (const Part& part : parts_) {
        scan_.attempt(part, [&] { part.chunk->decode(batch_, demand_); });
      }
      if (scan_.faults_ != nullptr) return;
      if (!batch_.warnings.empty()) {
        turn.in_order(Gate::report, [&] {
          for (const std::string& warning : batch_.warnings) scan_.job_.warn(warning);
        });
      }
      const auto inherits = [](const RunSpan& span) { return span.inherited != nullptr; };
      if (scan_.request_.runs || std::ranges::any_of(batch_.runs, inherits)) {
        split_by_run(batch_);
      }
      worker_->consume(batch_, turn);
    }

    Scan& scan_;
    std::unique_ptr<Stage::Worker> worker_;
    Demand demand_;
    Batch batch_;
    Cursor small_;
    Part next_;
    std::vector<Part> parts_;
  };

  /// Gives a task either one chunk of a large input or a range of small inputs.
  bool take(Part& part, Cursor& small) {
    for (;;) {
      part = next_part(large_);
      if (observer_.progress) report_progress(part);
      if (part.chunk) return true;
      if (next_input_ == inputs_.size()) return false;
      const std::size_t first = next_input_++;
      taken_bytes_ += inputs_[first].size;
      if (!is_small(inputs_[first])) {
        large_ = {first, next_input_};
        continue;
      }
      std::uint64_t bytes = inputs_[first].size;
      while (next_input_ < inputs_.size() && is_small(inputs_[next_input_]) &&
             bytes + inputs_[next_input_].size <= task_bytes && next_input_ - first < task_inputs) {
        bytes += inputs_[next_input_].size;
        taken_bytes_ += inputs_[next_input_++].size;
      }
      small = {first, next_input_};
      return true;
    }
  }

  [[nodiscard]] bool is_brief() const {
    return inputs_.size() == 1 && total_bytes_ > small_input_bytes && total_bytes_ <= brief_bytes;
  }

  Part next_part(Cursor& cursor) {
    while (cursor.input < cursor.end) {
      Part part{cursor.input, cursor.chunks++, nullptr, nullptr};
      attempt(part, [&] {
        if (!cursor.reader)
          cursor.reader = open_reader(inputs_[cursor.input], job_.catalog, request_, is_brief());
        part.reader = cursor.reader;
        part.chunk = cursor.reader->next();
      });
      if (part.chunk) return part;
      cursor = {cursor.input + 1, cursor.end};
    }
    return {};
  }

  void bind(std::span<const Part> parts, Batch& batch) {
    Catalog::Editor editor = job_.catalog.edit();
    for (const Part& part : parts) {
      if (part.number == 0 && observer_.opened) observer_.opened(inputs_[part.input]);
      attempt(part, [&] { part.chunk->bind(batch, editor); });
    }
    batch.rows_before = std::exchange(rows_, rows_ + batch.row_count);
    batch.runs_before = std::exchange(runs_, runs_ + batch.ended_runs());
  }

  template <class Step>
  void attempt(const Part& part, const Step& step) {
    if (faults_ == nullptr) return step();
    try {
      if (!faults_->has_any_before(part.input, part.number)) step();
    } catch (const Shortage&) {
      throw;
    } catch (const Error& error) {
      faults_->add(part.input, part.number, error);
    }
  }

  void report_progress(const Part& part) const {
    std::uint64_t done = taken_bytes_;
    if (part.chunk) done += part.reader->progress() - inputs_[part.input].size;
    observer_.progress(done, has_stream_ ? 0 : total_bytes_);
  }

  const Job& job_;
  std::span<const Input> inputs_;
  const ReadRequest& request_;
  const ScanObserver& observer_;
  Faults* faults_;
  std::uint64_t total_bytes_ = 0;
  bool has_stream_ = false;

  // Used while a task is taken.
  std::size_t next_input_ = 0;
  std::uint64_t taken_bytes_ = 0;
  Cursor large_;
  // Used at the bind gate.
  std::uint64_t rows_ = 0;
  std::uint64_t runs_ = 0;
};

/// With thousands of files, or on a parallel file system, even asking for sizes is worth sharing.
std::vector<Input> describe_all(std::span<const std::string> paths, unsigned threads) {
  std::vector<Input> inputs(paths.size());
  run_indexed_tasks(threads, paths.size() / task_inputs + 1, [&] {
    return [&](std::size_t task, Turn&) {
      const std::size_t end = std::min(paths.size(), (task + 1) * task_inputs);
      for (std::size_t i = task * task_inputs; i < end; ++i) inputs[i] = describe_input(paths[i]);
    };
  });
  return inputs;
}

}  // namespace

InputExtent scan(const Job& job, std::span<const Input> inputs, const ReadRequest& request,
                 Stage& stage, const ScanObserver& observer) {
  return Scan(job, inputs, request, observer, nullptr).run(stage);
}

void remove_bad_inputs(const Job& job, std::vector<Input>& inputs, bool salvage) {
  for (Input& input : inputs) make_rereadable(input);
  // A catalog of its own, so that a bad input leaves no definition behind.
  Catalog catalog;
  const Job check{catalog, job.threads, job.warn};
  ReadRequest request;
  request.all_columns = request.runs = request.verify = true;
  request.salvage = salvage;
  Faults faults;
  Visit nothing([](Batch&) {});
  Scan(check, inputs, request, {}, &faults).run(nothing);

  std::vector<Input> good;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (const auto fault = faults.all().find(index); fault != faults.all().end()) {
      job.warn(fault->second.second + "; the file is skipped");
    } else {
      good.push_back(std::move(inputs[index]));
    }
  }

  inputs = std::move(good);
}

std::vector<Input> find_inputs(std::span<const std::string> paths, unsigned threads) {
  if (paths.empty()) return {describe_input("-")};
  std::vector<Input> named = describe_all(paths, threads);
  if (std::ranges::none_of(named, std::mem_fn(&Input::is_directory))) return named;
  std::vector<Input> inputs;
  for (Input& input : named) {
    std::vector<Input> found = input.is_directory
                                   ? describe_all(data_files_under(input.name), threads)
                                   : std::vector{std::move(input)};
    std::ranges::move(found, std::back_inserter(inputs));
  }
  return inputs;
}

}  // namespace caliq

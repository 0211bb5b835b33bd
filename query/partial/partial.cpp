#include "query/partial/partial.hpp"

#include <algorithm>
#include <mutex>

#include "query/partial/batch_state.hpp"
#include "query/partial/query_state.hpp"
#include "query/pipeline.hpp"
#include "query/present/cutoff.hpp"

namespace caliq {
namespace {

/// After its query's fingerprint, a partial result is a row of these, which `states` ends.
enum class Entry : std::uint8_t { attribute, warning, batch, states };

std::uint64_t fingerprint(const calql::Query& query) {
  StringOutput bytes;
  StateWriter out(bytes);
  save_query(out, query);
  out.flush();
  return hash_bytes(CALIQ_VERSION + bytes.text);
}

/// The first step that needs all of the input; or the presentation, which follows the steps.
struct Meeting {
  explicit Meeting(const Plan& plan) : receiver(plan.presentation.get()) {
    for (; step < plan.steps.size(); ++step) {
      const auto* sort = std::get_if<SortPlan>(&plan.steps[step]);
      if (sort == nullptr && !std::holds_alternative<AggregationPlan>(plan.steps[step])) continue;
      receiver = sort != nullptr ? sort->presentation.get() : nullptr;
      break;
    }
  }

  /// The steps that each process runs.
  [[nodiscard]] std::size_t own_steps() const { return receiver != nullptr ? step : step + 1; }

  /// The records after which no more are needed, if there is such a number.
  [[nodiscard]] std::optional<std::uint64_t> enough() const {
    if (receiver == nullptr || !receiver->order.empty() || !receiver->may_stop_early) return {};
    return receiver->is_limited() ? std::optional(receiver->limit) : std::nullopt;
  }

  std::size_t step = 0;
  const PresentationPlan* receiver;  ///< of the records; null at an aggregation
};

/// Writes the entries. As a stage, it takes the place of the one that receives records.
class PartialWriter final : public Stage {
 public:
  PartialWriter(Catalog& catalog, BoundQuery bound, Output& output)
      : catalog_(catalog), meeting_(bound.plan), out_(output) {
    out_(fingerprint(bound.query));
  }

  std::unique_ptr<Worker> worker() override { return std::make_unique<BatchWriter>(*this); }

  void warn(const std::string& message) {
    const std::lock_guard lock(mutex_);
    start(Entry::warning);
    out_(message);
  }

  void end(Pipeline& pipeline, InputExtent extent) {
    put_definitions();
    start(Entry::states);
    for (std::size_t step = 0; step < meeting_.own_steps(); ++step) pipeline[step].save(out_);
    out_(extent.rows, extent.runs, extent.inputs, extent.skipped_inputs);
    out_.flush();
  }

 private:
  class BatchWriter final : public Worker {
   public:
    explicit BatchWriter(PartialWriter& writer)
        : writer_(writer),
          cutoff_(writer.meeting_.receiver != nullptr ? Cutoff::of(*writer.meeting_.receiver)
                                                      : std::nullopt) {}

    Pruner* pruner() override { return cutoff_ ? &*cutoff_ : nullptr; }

    void consume(Batch& batch, Turn& turn) override {
      if (cutoff_) cutoff_->apply(batch);
      if (!batch.segments.empty()) batch.load_rows();
      turn.in_order(Gate::commit, [&] { writer_.put(batch); });
    }

   private:
    PartialWriter& writer_;
    std::optional<Cutoff> cutoff_;
  };

  void start(Entry entry) { out_(static_cast<std::uint32_t>(entry)); }

  /// All of them, since their order counts, and so do names that no record is left with.
  void put_definitions() {
    std::vector<const Attribute*> added;
    {
      const Catalog::Editor editor = catalog_.edit();
      const auto all = editor.definitions();
      added.assign(all.begin() + static_cast<std::ptrdiff_t>(defined_), all.end());
      defined_ = all.size();
    }
    for (const Attribute* attribute : added) {
      start(Entry::attribute);
      out_(attribute);
    }
  }

  void put(const Batch& batch) {
    const std::lock_guard lock(mutex_);
    put_definitions();
    start(Entry::batch);
    save_batch(out_, batch);
    for (const Segment& segment : batch.segments) records_ += segment.size;
    if (const auto enough = meeting_.enough(); enough && records_ >= *enough) throw LimitReached();
  }

  Catalog& catalog_;
  const Meeting meeting_;
  std::mutex mutex_;
  StateWriter out_;
  std::size_t defined_ = 0;
  std::uint64_t records_ = 0;
};

/// Reads the entries of one partial result into a pipeline.
class PartialReader {
 public:
  PartialReader(const Job& job, const PartialSource& source, InputExtent before)
      : job_(job), in_(source, job.catalog, before) {}

  /// Gives the extent with this one's added.
  InputExtent join(std::uint64_t query, const Meeting& meeting, Pipeline& pipeline) {
    if (in_.number() != query)
      throw Error("a partial result is of another query, or of another version of caliq");
    try {
      if (find_batch()) {
        run_tasks(job_.threads, [&] {
          return std::make_unique<BatchReader>(*this, pipeline[meeting.step].worker());
        });
      }
    } catch (const LimitReached&) {
      skip_to_states(meeting, pipeline);
      throw;
    }
    merge_states(meeting, pipeline);
    const InputExtent before = in_.before();
    return {before.rows + in_.number(), before.runs + in_.number(), before.inputs + in_.number(),
            before.skipped_inputs + in_.number()};
  }

 private:
  class BatchReader final : public TaskRunner {
   public:
    BatchReader(PartialReader& reader, std::unique_ptr<Stage::Worker> worker)
        : reader_(reader), worker_(std::move(worker)) {}

    bool take() override { return reader_.next_batch(batch_); }

    void run(Turn& turn) override { worker_->consume(batch_, turn); }

   private:
    PartialReader& reader_;
    std::unique_ptr<Stage::Worker> worker_;
    Batch batch_;
  };

  void merge_states(const Meeting& meeting, Pipeline& pipeline) {
    for (std::size_t step = 0; step < meeting.own_steps(); ++step) pipeline[step].merge(in_);
  }

  /// Past a limit, the stages must still learn what the records that were taken have shown.
  void skip_to_states(const Meeting& meeting, Pipeline& pipeline) try {
    is_past_limit_ = true;
    Batch unused;
    while (next_batch(unused)) continue;
    merge_states(meeting, pipeline);
  } catch (const Error&) {
    // One process would not have read as far as that fault.
  }

  bool next_batch(Batch& batch) {
    if (!find_batch()) return false;
    entry_.reset();
    batch.clear();
    load_batch(in_, batch);
    return true;
  }

  /// Goes on to the next batch, or else to the states.
  bool find_batch() {
    while (entry_ != Entry::batch && entry_ != Entry::states) {
      entry_ = static_cast<Entry>(in_.number());
      if (entry_ == Entry::attribute) in_.next<const Attribute*>();
      if (entry_ != Entry::warning) continue;
      const auto warning = in_.next<std::string>();
      if (!is_past_limit_) job_.warn(warning);
    }
    return entry_ == Entry::batch;
  }

  const Job& job_;
  StateReader in_;
  std::optional<Entry> entry_;
  bool is_past_limit_ = false;
};

InputExtent take_in(const Job& job, BoundQuery bound, const Supply& supply, Pipeline& pipeline) {
  InputExtent extent = supply.records ? supply.records(job, pipeline[0]) : InputExtent();
  const std::uint64_t query = fingerprint(bound.query);
  const Meeting meeting(bound.plan);
  for (const PartialSource& source : supply.partials)
    extent = PartialReader(job, source, extent).join(query, meeting, pipeline);
  return extent;
}

}  // namespace

bool BoundQuery::shrinks_to_states() const {
  return Meeting(plan).receiver == nullptr;
}

bool BoundQuery::may_stop_early() const {
  return Meeting(plan).enough().has_value();
}

void write_partial(const Job& job, BoundQuery bound, const Supply& supply, Output& output) {
  PartialWriter writer(job.catalog, bound, output);
  Job own = job;
  own.warn = [&](const std::string& message) { writer.warn(message); };
  Pipeline pipeline(own, bound.plan, writer, Meeting(bound.plan).own_steps());
  InputExtent extent;
  try {
    extent = take_in(own, bound, supply, pipeline);
  } catch (const LimitReached&) {
    // So does the reader, before it comes to the extent.
  }
  writer.end(pipeline, extent);
}

void finish_partials(const Job& job, BoundQuery bound, const Supply& supply, Stage& last,
                     const std::function<void()>& before_finish) {
  Pipeline pipeline(job, bound.plan, last);
  pipeline.run([&](Stage&) { take_in(job, bound, supply, pipeline).refuse_if_all_skipped(); },
               before_finish);
}

}  // namespace caliq

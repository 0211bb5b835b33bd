#include "query/exec/stage.hpp"

#include <algorithm>
#include <caliq/error.hpp>

namespace caliq {

void InputExtent::refuse_if_all_skipped() const {
  if (inputs == 0 && skipped_inputs > 0) throw Error("every input was skipped");
}

std::unique_ptr<Stage::Worker> Visit::worker() {
  struct VisitWorker final : Worker {
    explicit VisitWorker(Visit& owner) : stage(owner) {}
    void consume(Batch& batch, Turn& turn) override {
      turn.in_order(Gate::commit, [&] { stage.visit_(batch); });
    }
    Visit& stage;
  };
  return std::make_unique<VisitWorker>(*this);
}

std::span<const RunEnd> Slicing::ends_in(std::size_t slice, std::span<const RunEnd> run_ends) {
  const auto first_from = [&](std::size_t position) {
    return std::ranges::partition_point(run_ends,
                                        [&](const RunEnd& end) { return end.position < position; });
  };
  return {first_from(begin(slice)), first_from(begin(slice + 1))};
}

void feed(const Job& job, std::span<const Record> records, std::span<const RunEnd> run_ends,
          Stage& stage, const Node* inherited) {
  const auto part = [&](std::size_t begin, std::size_t count, Arena&) {
    return records.subspan(begin, count);
  };
  feed(job, records.size(), part, run_ends, stage, inherited);
}

void feed(const Job& job, std::size_t size, const MakeRecords& make,
          std::span<const RunEnd> run_ends, Stage& stage, const Node* inherited) {
  const Slicing slicing{size};
  run_indexed_tasks(job.threads, slicing.count(), [&]() -> IndexedTask {
    const std::shared_ptr<Stage::Worker> worker = stage.worker();
    return [&, worker, batch = std::make_shared<Batch>()](std::size_t slice, Turn& turn) {
      const std::size_t begin = Slicing::begin(slice);
      batch->clear();
      batch->rows_before = begin;
      append_records(*batch, make(begin, slicing.size(slice), batch->arena));
      const std::span<const RunEnd> ends = Slicing::ends_in(slice, run_ends);
      batch->runs_before = static_cast<std::uint64_t>(ends.begin() - run_ends.begin());
      for (const RunEnd& end : ends) {
        batch->add_span({end.run, static_cast<std::uint32_t>(end.position - begin), true});
      }
      if (ends.end() != run_ends.end()) batch->add_span({ends.end()->run, batch->row_count});
      for (RunSpan& span : batch->runs) span.inherited = inherited;
      split_by_run(*batch);
      worker->consume(*batch, turn);
    };
  });
}

}  // namespace caliq

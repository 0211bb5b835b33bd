#include "query/presentation.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <deque>
#include <limits>

#include "query/exec/run_tally.hpp"
#include "query/row_maker.hpp"
#include "query/sort.hpp"

namespace caliq {
namespace {

/// The run ends of sorted records: a run ends, for now, wherever the next record is of another.
std::vector<RunEnd> ends_in_order(std::span<const RunEnd> ends,
                                  std::span<const std::uint32_t> order) {
  std::vector<RunEnd> result;
  const RunEnd* current = nullptr;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const RunEnd* run = &*std::partition_point(
        ends.begin(), ends.end(), [&](const RunEnd& end) { return end.position <= order[i]; });
    if (std::exchange(current, run) != run) result.push_back({0, run->run});
    result.back().position = i + 1;
  }
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const bool is_empty = ends[i].position == (i > 0 ? ends[i - 1].position : 0);
    if (is_empty) result.push_back({order.size(), ends[i].run});
  }
  return result;
}

class Presentation final : public Stage {
 public:
  Presentation(const Job& job, const PresentationPlan& plan, Output& output)
      : job_(job),
        plan_(plan),
        formatter_(plan.format->make({job, plan.selection, plan.arguments, output})),
        collects_(plan.needs.whole_result || !plan.order.empty()),
        runs_(plan.drops_empty_runs) {
    for (const SortKey& key : plan.order) sort_columns_.push_back({{}, key.is_descending});
  }

  std::unique_ptr<Worker> worker() override { return std::make_unique<PresentationWorker>(*this); }

  void finish() override {
    const Run common = runs_.common(job_.catalog);
    // Where WHERE has left nothing, a file of records still says what it is a part of.
    if (!has_run_ && common.globals.shape != nullptr && plan_.needs.whole_records)
      run_ends_.push_back({0, common});
    if (records_.size() > std::numeric_limits<std::uint32_t>::max()) {
      throw Error("more than 4,294,967,295 records cannot be sorted or aligned");
    }
    order_ = sorted_order(std::move(sort_columns_), records_.size(), plan_.needs.is_tree);
    if (!plan_.order.empty() && plan_.needs.whole_records)
      run_ends_ = ends_in_order(run_ends_, order_);
    if (plan_.needs.whole_result) formatter_->prepare({records_, order_, common.globals});
    if (formatter_->printer()) print_collected();
    formatter_->finish(common.globals);
  }

 private:
  class PresentationWorker final : public Worker {
   public:
    explicit PresentationWorker(Presentation& stage)
        : stage_(stage),
          rows_(stage.job_.catalog, stage.plan_),
          kept_cells_(stage.collects_ ? &stage.arenas_.emplace_back(std::size_t{1} << 20)
                                      : nullptr),
          printer_(stage.collects_ ? nullptr : stage.formatter_->printer()) {}

    void consume(Batch& batch, Turn& turn) override {
      std::vector<RunEnd> ends;
      if (stage_.plan_.needs.globals)
        turn.in_order(Gate::runs, [&] { ends = stage_.tally(batch); });
      rows_.make(batch, stage_.collects_ ? *kept_cells_ : batch.arena);
      if (!stage_.collects_) return printer_->print({rows_.records, ends}, turn);
      turn.in_order(Gate::commit, [&] { stage_.collect(rows_, ends); });
    }

   private:
    Presentation& stage_;
    RowMaker rows_;
    Arena* kept_cells_;
    std::unique_ptr<Formatter::Printer> printer_;
  };

  std::vector<RunEnd> tally(const Batch& batch) {
    std::vector<RunEnd> ends = runs_.add(batch);
    has_run_ |= !ends.empty();
    if (!plan_.needs.whole_records) ends.clear();
    return ends;
  }

  void collect(const RowMaker& rows, std::span<const RunEnd> ends) {
    for (const RunEnd& end : ends) run_ends_.push_back({records_.size() + end.position, end.run});
    records_.insert(records_.end(), rows.records.begin(), rows.records.end());
    for (std::size_t key = 0; key < sort_columns_.size(); ++key) {
      std::vector<Value>& values = sort_columns_[key].values;
      values.insert(values.end(), rows.sort_values[key].begin(), rows.sort_values[key].end());
    }
  }

  void print_collected() {
    const Slicing slicing{records_.size()};
    run_indexed_tasks(job_.threads, slicing.count(), [&]() -> IndexedTask {
      const std::shared_ptr<Formatter::Printer> printer = formatter_->printer();
      return [&, printer, records = std::vector<Record>()](std::size_t slice, Turn& turn) mutable {
        const auto positions =
            std::span(order_).subspan(Slicing::begin(slice), slicing.size(slice));
        records.resize(positions.size());
        for (std::size_t i = 0; i < positions.size(); ++i) records[i] = records_[positions[i]];
        for (const Record& record : records) __builtin_prefetch(record.cells, 0, 1);
        std::vector<RunEnd> ends;
        for (const RunEnd& end : Slicing::ends_in(slice, run_ends_)) {
          ends.push_back({end.position - Slicing::begin(slice), end.run});
        }
        printer->print({records, ends, positions}, turn);
      };
    });
  }

  const Job& job_;
  const PresentationPlan& plan_;
  const std::unique_ptr<Formatter> formatter_;
  const bool collects_;
  RunTally runs_;
  bool has_run_ = false;

  std::deque<Arena> arenas_;
  std::vector<Record> records_;
  std::vector<RunEnd> run_ends_;
  std::vector<SortColumn> sort_columns_;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::unique_ptr<Stage> make_presentation(const Job& job, const PresentationPlan& plan,
                                         Output& output) {
  return std::make_unique<Presentation>(job, plan, output);
}

}  // namespace caliq

#include "query/present/presentation.hpp"

#include <algorithm>

#include "query/exec/run_tally.hpp"
#include "query/present/collector.hpp"
#include "query/present/cutoff.hpp"

namespace caliq {
namespace {

/// Keeps the first `count` records of a batch.
void keep_first(Batch& batch, std::size_t count) {
  batch.load_rows();
  std::vector<std::uint32_t> rows = rows_in(batch);
  std::nth_element(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(count), rows.end());
  for (Segment& segment : batch.segments) {
    segment.size = static_cast<std::uint32_t>(
        std::lower_bound(segment.rows, segment.rows + segment.size, rows[count]) - segment.rows);
  }
  std::erase_if(batch.segments, [](const Segment& segment) { return segment.size == 0; });
}

class PortionPrinter final : public TaskRunner {
 public:
  PortionPrinter(Collector& collector, std::unique_ptr<Formatter::Printer> printer)
      : collector_(collector), printer_(std::move(printer)) {}

  bool take() override { return collector_.take(portion_); }

  void run(Turn& turn) override {
    collector_.fill(portion_);
    printer_->print({portion_.records, portion_.run_ends, portion_.positions}, turn);
  }

 private:
  Collector& collector_;
  std::unique_ptr<Formatter::Printer> printer_;
  Collector::Portion portion_;
};

class Presentation final : public Stage {
 public:
  Presentation(const Job& job, const PresentationPlan& plan, std::unique_ptr<Formatter> formatter)
      : job_(job),
        plan_(plan),
        formatter_(std::move(formatter)),
        runs_(plan.drops_empty_runs),
        room_(plan.limit) {
    if (plan.needs.whole_result || plan.needs.surveys || !plan.order.empty())
      collector_.emplace(job, plan, *formatter_);
  }

  std::unique_ptr<Worker> worker() override { return std::make_unique<PresentationWorker>(*this); }

  void finish() override {
    const Run common = runs_.common(job_.catalog);
    if (collector_) {
      collector_->finish(common.globals);
      const auto threads =
          static_cast<unsigned>(std::min<std::size_t>(job_.threads, collector_->portion_count()));
      if (formatter_->printer())
        run_tasks(threads, [&] {
          return std::make_unique<PortionPrinter>(*collector_, formatter_->printer());
        });
    }
    // Where WHERE has left nothing, a file of records still says what it is a part of.
    if (!has_run_ && common.globals.shape != nullptr && plan_.needs.whole_records) {
      const RunEnd end{0, common};
      run_indexed_tasks(1, 1, [&] {
        return
            [&](std::size_t, Turn& turn) { formatter_->printer()->print({{}, {&end, 1}}, turn); };
      });
    }
    formatter_->finish(common.globals);
  }

 private:
  class PresentationWorker final : public Worker {
   public:
    explicit PresentationWorker(Presentation& stage)
        : stage_(stage),
          plan_(stage.plan_),
          rows_(stage.job_.catalog, plan_),
          printer_(stage.collector_ ? nullptr : stage.formatter_->printer()),
          cutoff_(Cutoff::of(plan_)) {}

    Pruner* pruner() override { return cutoff_ ? &*cutoff_ : nullptr; }
    [[nodiscard]] bool takes_transient_shapes() const override {
      return printer_ && printer_->takes_transient_shapes();
    }

    void consume(Batch& batch, Turn& turn) override {
      if (cutoff_) cutoff_->apply(batch);
      std::vector<RunEnd> ends;
      bool is_last = false;
      if (plan_.needs.globals || (plan_.is_limited() && plan_.order.empty())) {
        turn.in_order(Gate::runs, [&] {
          is_last = plan_.order.empty() && stage_.apply_limit(batch);
          if (plan_.needs.globals) ends = stage_.tally(batch);
        });
      }
      if (stage_.collector_) {
        Arena cells(rows_.bytes_for(batch));
        rows_.make(batch, cells);
        turn.in_order(Gate::commit, [&] { stage_.collector_->add(rows_, std::move(cells), ends); });
      } else {
        rows_.make(batch, batch.arena);
        printer_->print({rows_.records, ends}, turn);
      }
      if (is_last && plan_.may_stop_early) throw LimitReached();
    }

   private:
    Presentation& stage_;
    const PresentationPlan& plan_;
    RowMaker rows_;
    std::unique_ptr<Formatter::Printer> printer_;
    std::optional<Cutoff> cutoff_;
  };

  /// Says whether the limit is reached.
  bool apply_limit(Batch& batch) {
    std::size_t count = 0;
    for (const Segment& segment : batch.segments) count += segment.size;
    if (count > room_) keep_first(batch, room_);
    room_ -= std::min(count, room_);
    return room_ == 0;
  }

  std::vector<RunEnd> tally(const Batch& batch) {
    std::vector<RunEnd> ends = runs_.add(batch);
    has_run_ |= !ends.empty();
    if (!plan_.needs.whole_records) ends.clear();
    return ends;
  }

  const Job& job_;
  const PresentationPlan& plan_;
  const std::unique_ptr<Formatter> formatter_;
  std::optional<Collector> collector_;
  RunTally runs_;
  bool has_run_ = false;
  std::size_t room_;
};

/// Prints nothing, but sends the records on, as one run.
class Forwarder final : public Formatter {
 public:
  explicit Forwarder(Stage& next) : next_(next) {}

  void prepare(const Result& result) override { globals_ = result.globals; }

  std::unique_ptr<Printer> printer() override { return std::make_unique<ForwardingPrinter>(*this); }

  void finish(Record /*globals*/) override {
    run_indexed_tasks(1, 1, [&] {
      return [&](std::size_t, Turn& turn) { ForwardingPrinter(*this).send({}, true, turn); };
    });
    next_.finish();
  }

 private:
  class ForwardingPrinter final : public Printer {
   public:
    explicit ForwardingPrinter(Forwarder& forwarder)
        : forwarder_(forwarder), worker_(forwarder.next_.worker()) {}

    void print(const Slice& slice, Turn& turn) override { send(slice.records, false, turn); }

    void send(std::span<const Record> records, bool is_last, Turn& turn) {
      batch_.clear();
      append_records(batch_, records);
      batch_.add_span({{{}, forwarder_.globals_}, batch_.row_count, is_last});
      turn.in_order(Gate::bind, [&] {
        batch_.rows_before = std::exchange(forwarder_.rows_, forwarder_.rows_ + batch_.row_count);
      });
      worker_->consume(batch_, turn);
    }

   private:
    Forwarder& forwarder_;
    std::unique_ptr<Stage::Worker> worker_;
    Batch batch_;
  };

  Stage& next_;
  Record globals_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Stage> make_presentation(const Job& job, const PresentationPlan& plan,
                                         Output& output) {
  const FormatContext context{job, plan.selection, plan.arguments, output, plan.drops_empty_runs};
  auto* records = dynamic_cast<RecordOutput*>(&output);
  return std::make_unique<Presentation>(
      job, plan, records != nullptr ? records->formatter(context) : plan.format->make(context));
}

std::unique_ptr<Stage> make_stage(const Job& job, const SortPlan& plan, Stage& next) {
  return std::make_unique<Presentation>(job, *plan.presentation, std::make_unique<Forwarder>(next));
}

}  // namespace caliq

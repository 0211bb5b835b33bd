#include "query/stages/run_columns.hpp"

#include <algorithm>

#include "query/exec/state_stream.hpp"
#include "query/in_memory.hpp"
#include "query/run_globals.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

class RunNoter final : public PassingWorker {
 public:
  explicit RunNoter(RunColumns& columns) : columns_(columns) {}

  Pruner* pruner() override { return next->pruner(); }

 private:
  void change(Batch& batch, Turn& /*turn*/) override {
    const std::lock_guard lock(columns_.mutex);
    columns_.runs.resize(
        std::max<std::size_t>(columns_.runs.size(), batch.runs_before + batch.runs.size() + 1));
    for (std::size_t index = 0; index < batch.runs.size(); ++index) {
      if (batch.runs[index].ends)
        columns_.runs[batch.runs_before + index + 1] = batch.runs[index].run;
    }
  }

  RunColumns& columns_;
};

class NoteRuns final : public PassThrough {
 public:
  NoteRuns(RunColumns& columns, Stage& next)
      : PassThrough(next, [&] { return std::make_unique<RunNoter>(columns); }),
        runs_(columns.runs) {}

  void save(StateWriter& out) override {
    out(runs_.size());
    for (std::size_t number = 1; number < runs_.size(); ++number) out(runs_[number]);
  }

  void merge(StateReader& in) override {
    runs_.resize(in.before().runs + 1);
    for (std::uint64_t count = in.number(); count > 1; --count) runs_.push_back(in.next<Run>());
  }

 private:
  std::vector<Run>& runs_;
};

class JoinGlobals final : public Visit {
 public:
  JoinGlobals(const Job& job, RunColumns& columns, Stage& next)
      : Visit([this](Batch& batch) { keep(batch); }), job_(job), columns_(columns), next_(next) {}

  void finish() override {
    std::vector<Run> runs;
    const Lookup number(columns_.number);
    for (const Record& record : table_.records)
      runs.push_back(columns_.runs.at(record.cells[number.slot(*record.shape)]));
    std::vector<Name> names = show(varying_globals(runs));
    names.append_range(columns_.mentioned);
    {
      Catalog::Editor editor = job_.catalog.edit();
      for (std::size_t i = 0; i < runs.size(); ++i) join(editor, table_.records[i], runs[i], names);
    }
    const RunEnd end{table_.records.size(), {{}, table_.globals}};
    feed(job_, table_.records, {&end, 1}, next_);
    next_.finish();
  }

 private:
  void keep(Batch& batch) {
    if (!batch.runs.empty()) table_.globals = batch.runs.back().run.globals;
    table_.add(batch, job_.catalog);
  }

  /// Gives those that are not selected already.
  std::vector<Name> show(std::vector<Name> names) {
    PresentationPlan& shown = *columns_.presentation;
    std::erase_if(names, [&](Name name) { return std::ranges::contains(shown.named, name); });
    auto place =
        shown.selection.items.begin() +
        static_cast<std::ptrdiff_t>(std::min(columns_.position, shown.selection.items.size()));
    for (const Name name : names) place = shown.selection.items.insert(place, {name}) + 1;
    shown.named.insert(shown.named.end(), names.begin(), names.end());
    return names;
  }

  /// As immediate values, so that they keep their types in every format.
  void join(Catalog::Editor& editor, Record& record, const Run& run,
            const std::vector<Name>& names) {
    if (run.globals.shape == nullptr) return;
    const std::size_t own = record.shape->columns.size();
    attributes_.assign(record.shape->columns.begin(), record.shape->columns.end());
    cells_.assign(record.cells, record.cells + own);
    run.globals.for_each_entry([&](const Attribute& global, Value value) {
      const auto has_name = [&](const Attribute* other) { return other->name == global.name; };
      if (!value || !std::ranges::contains(names, global.name) ||
          std::ranges::any_of(attributes_, has_name))
        return;
      const Attribute*& column = as_columns_[global.node->id];
      if (column == nullptr)
        column =
            &editor.variant_of(global, global.type, property::as_value | property::skip_events);
      attributes_.push_back(column);
      cells_.push_back(value.cell);
    });
    record = {&editor.shape(record.shape->refs, attributes_),
              table_.arena.copy<Cell>(cells_).data()};
  }

  const Job& job_;
  RunColumns& columns_;
  Stage& next_;
  Table table_;
  IdTable<const Attribute*> as_columns_;
  std::vector<const Attribute*> attributes_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& /*job*/, const NoteRunsPlan& plan, Stage& next) {
  return std::make_unique<NoteRuns>(*plan.columns, next);
}

std::unique_ptr<Stage> make_stage(const Job& job, const JoinGlobalsPlan& plan, Stage& next) {
  return std::make_unique<JoinGlobals>(job, *plan.columns, next);
}

}  // namespace caliq

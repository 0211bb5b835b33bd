#include "query/stages/pivot.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <map>

#include "format/support/fill_in.hpp"
#include "query/aggregate/grouper.hpp"
#include "query/aggregate/results.hpp"
#include "query/aggregate/unify_keys.hpp"
#include "query/sort.hpp"
#include "query/widening.hpp"

namespace caliq {
namespace {

constexpr std::size_t most_columns = 10'000;

class Pivot final : public Visit {
 public:
  Pivot(const Job& job, const PivotPlan& plan, Stage& next)
      : Visit([this](Batch& batch) { add(batch); }),
        job_(job),
        plan_(plan),
        next_(next),
        grouper_(job.catalog, plan.others),
        rows_(job, {}),
        pivot_(plan.pivot) {
    for (const Shown& value : plan.values) values_.emplace_back(value.name);
  }

  void finish() override {
    Arena arena;
    std::vector<Record> records;
    {
      Catalog::Editor editor = job_.catalog.edit();
      const std::vector<std::vector<std::pair<const Attribute*, Cell>>> cells =
          cells_by_row(editor);
      RecordBuilder builder;
      for (const std::uint32_t row : by_position(rows_.first_record(), rows_.size())) {
        builder.start(rows_.key(row));
        for (const auto& [attribute, cell] : cells[row]) builder.add(*attribute, cell);
        records.push_back(builder.finish(editor, arena));
      }
    }
    const RunEnd end{records.size(), run_};
    feed(job_, records, {&end, 1}, next_);
    next_.finish();
  }

 private:
  struct Entry {
    std::uint32_t row;
    Value value;
  };

  /// Text is in the catalog already, since it comes from an aggregation.
  void add(Batch& batch) {
    if (!batch.runs.empty()) run_ = batch.runs.back().run;
    for (const Segment& segment : batch.segments) {
      const std::span<const Stretch> stretches = grouper_.group(batch, segment, rows_);
      rows_.first_record().update({{}, false, &segment, batch.rows_before}, stretches);
      const Column keys = pivot_.column(segment, batch.arena);
      for (std::size_t index = 0; index < values_.size(); ++index) {
        const Column values = values_[index].column(segment, batch.arena);
        if (values) add_values(stretches, keys, values, index);
      }
    }
  }

  void add_values(std::span<const Stretch> stretches, Column keys, Column values,
                  std::size_t index) {
    Catalog::Editor editor = job_.catalog.edit();
    for (const Stretch& stretch : stretches) {
      for (std::uint32_t i = stretch.begin; i < stretch.end; ++i) {
        auto& columns = columns_.try_emplace(keys ? editor.keep(keys[i]) : Value(), values_.size())
                            .first->second;
        columns[index].push_back({stretch.group, editor.keep(values[i])});
      }
    }
    if (columns_.size() * values_.size() > most_columns) {
      throw Error(fill_in("PIVOT {} gives more than the limit of {} columns", plan_.pivot.text(),
                          most_columns));
    }
  }

  std::vector<std::vector<std::pair<const Attribute*, Cell>>> cells_by_row(
      Catalog::Editor& editor) {
    std::vector<std::vector<std::pair<const Attribute*, Cell>>> cells(rows_.size());
    PresentationPlan& shown = *plan_.presentation;
    for (const auto& [key, columns] : columns_) {
      for (std::size_t index = 0; index < columns.size(); ++index) {
        std::string title = key ? to_string(key) : "(none)";
        if (columns.size() > 1) title.append("_").append(plan_.values[index].title());
        while (std::ranges::contains(shown.named, editor.name(title))) title += "#2";
        const Name name = editor.name(title);
        editor.rank_last(name);
        shown.selection.items.push_back({name});
        shown.selection.results.push_back(name);
        shown.named.push_back(name);

        Widening widening;
        for (const Entry& entry : columns[index]) widening.add(entry.value);
        if (widening.type() == Type::none) continue;
        const Attribute& attribute =
            editor.attribute({title, widening.type(), property::as_value | property::skip_events});
        for (const auto& [row, value] : columns[index]) {
          if (!cells[row].empty() && cells[row].back().first == &attribute) {
            throw Error(fill_in(
                "PIVOT {0} needs one value of {0} in each record; use LET to take leaf({0})",
                plan_.pivot.text()));
          }
          cells[row].emplace_back(&attribute, widen(value, attribute.type, editor).cell);
        }
      }
    }
    return cells;
  }

  const Job& job_;
  const PivotPlan& plan_;
  Stage& next_;
  Grouper grouper_;
  Groups rows_;
  Lookup pivot_;
  std::vector<Lookup> values_;
  std::map<Value, std::vector<std::vector<Entry>>, decltype(&sorts_before)> columns_{sorts_before};
  Run run_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& job, const PivotPlan& plan, Stage& next) {
  return std::make_unique<Pivot>(job, plan, next);
}

}  // namespace caliq

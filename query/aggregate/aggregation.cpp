#include "query/aggregate/aggregation.hpp"

#include <algorithm>
#include <set>

#include "format/support/fill_in.hpp"
#include "query/aggregate/grouper.hpp"
#include "query/aggregate/results.hpp"
#include "query/exec/run_tally.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {
namespace {

/// What the workers merge into: keys at the define gate, and all else at the commit gate.
struct Totals {
  Groups groups;
  RunTally runs{true};
  std::set<std::size_t> measures_with_text = {};
  std::set<std::size_t> measures_with_partials = {};
  std::set<std::size_t> measures_fed = {};
  std::set<std::size_t> measures_starved = {};  ///< by records with other results of the operand

  auto lists_of_measures() {
    return std::array{&measures_with_text, &measures_with_partials, &measures_fed,
                      &measures_starved};
  }
};

/// Whether a record holds inclusive results and no others, like the row that an aggregation adds
/// for a path without records of its own. Where other records have a measure's partial
/// results, such a row has nothing for it: its count is 0, and its keys are no operands.
bool is_implied_ancestor(const Shape& shape) {
  bool has_inclusive = false;
  for (const Attribute* column : shape.columns) {
    const auto names = [&](std::string_view prefix) {
      return column->name.text().starts_with(prefix);
    };
    for (const Aggregate& aggregate : aggregates()) {
      const MeasureSpec& measure = aggregate.measures.back();
      if (!names(aggregate.prefix) && std::ranges::none_of(measure.helpers, names)) {
        continue;
      }
      if (!measure.is_inclusive) return false;
      has_inclusive = true;
    }
  }
  return has_inclusive;
}

/// Whether a record holds some aggregate of `operand`, other than an inclusive one.
bool holds_result_of(Name operand, const Shape& shape) {
  return operand &&
         std::any_of(aggregates().begin(), aggregates().end(), [&](const Aggregate& aggregate) {
           const std::string name = std::string(aggregate.prefix).append(operand.text());
           const auto is_it = [&](const Attribute* column) { return column->name.text() == name; };
           return !aggregate.measures.back().is_inclusive &&
                  std::ranges::any_of(shape.columns, is_it);
         });
}

class AggregationWorker final : public Stage::Worker {
 public:
  AggregationWorker(const Job& job, const AggregationPlan& plan, Totals& totals)
      : catalog_(job.catalog),
        plan_(plan),
        totals_(totals),
        grouper_(catalog_, plan.keys),
        groups_(job, plan),
        full_path_(catalog_, is_of_path) {
    groups_.allow_repeats();
    for (const Measure& measure : plan.measures) {
      lookups_.emplace_back(measure.operand);
      companions_.emplace_back(measure.companion);
    }
  }

  void consume(Batch& batch, Turn& turn) override {
    groups_.clear();
    for (const Segment& segment : batch.segments) add(batch, segment);
    groups_.keep_text(catalog_);
    turn.in_order(Gate::define, [&] { totals_.groups.match(groups_, merges_); });
    turn.in_order(Gate::commit, [&] {
      totals_.groups.combine(groups_, merges_);
      totals_.measures_with_text.merge(measures_with_text_);
      totals_.measures_fed.merge(measures_fed_);
      totals_.measures_starved.merge(measures_starved_);
      totals_.measures_with_partials.merge(measures_with_partials_);
      if (plan_.tallies_runs) totals_.runs.add(batch);
    });
  }

 private:
  /// The columns that a measure reads in records with one list of columns.
  struct Feed {
    const MeasureSource* source = nullptr;  ///< null if only a node can have the operand
    std::vector<std::size_t> slots;         ///< one for each name; for a raw operand, each repeat
    bool is_doubtful = false;               ///< a raw operand, in what may be an implied ancestor
  };

  static Feed choose_feed(const Measure& measure, const Shape& shape) {
    for (const MeasureSource& source : measure.sources) {
      Feed feed{&source, {}};
      for (const Name name : source.names) {
        const std::size_t slot = Lookup(name).slot(shape);
        if (slot == Lookup::no_slot) break;
        const Attribute& attribute = *shape.columns[slot];
        const bool is_raw = source.kind == MeasureSource::Kind::raw;
        if (!is_raw && (attribute.name != name ||
                        (is_text(attribute.type) && measure.quantity->state.is_arithmetic)))
          break;
        feed.slots.push_back(slot);
      }
      if (feed.slots.size() < source.names.size()) continue;
      if (source.kind == MeasureSource::Kind::raw && !feed.slots.empty()) {
        for (std::size_t slot = feed.slots.front() + 1; slot < shape.columns.size(); ++slot) {
          if (shape.columns[slot]->name == shape.columns[feed.slots.front()]->name)
            feed.slots.push_back(slot);
        }
      }

      return feed;
    }
    return {};
  }

  const std::vector<Feed>& feeds_for(const Shape& shape) {
    std::vector<Feed>& feeds = feeds_[shape.columns_id];
    for (std::size_t i = feeds.size(); i < plan_.measures.size(); ++i) {
      const Measure& measure = plan_.measures[i];
      feeds.push_back(choose_feed(measure, shape));

      const MeasureSource* source = feeds.back().source;
      if (source != nullptr && source->kind == MeasureSource::Kind::partial) {
        measures_with_partials_.insert(i);
      } else if (!measure.is_inclusive && !measure.quantity->partials.empty()) {
        feeds.back().is_doubtful = is_implied_ancestor(shape);
      }
      if (source != nullptr) {
        measures_fed_.insert(i);
      } else if (holds_result_of(measure.operand, shape)) {
        measures_starved_.insert(i);
      }
    }
    return feeds;
  }

  void add(Batch& batch, const Segment& segment) {
    const std::span<const Stretch> stretches = grouper_.group(batch, segment, groups_);
    const Operands no_operands{{}, false, &segment, batch.rows_before};
    groups_.first_record().update(no_operands, stretches);
    const std::vector<Feed>& feeds = feeds_for(*segment.shape);
    bool rolls_up = false;
    for (std::size_t index = 0; index < feeds.size(); ++index) {
      const bool fed = feed_measure(batch, index, feeds[index], no_operands, stretches);
      rolls_up |= fed && plan_.measures[index].is_inclusive;
    }
    if (rolls_up) groups_.first_inclusive_record().update(no_operands, stretches);
  }

  /// Says whether the measure's own accumulator got anything.
  bool feed_measure(Batch& batch, std::size_t index, const Feed& feed, Operands operands,
                    std::span<const Stretch> stretches) {
    const Segment& segment = *operands.segment;
    const auto column = [&](std::size_t slot) {
      return Column{segment.shape->columns[slot]->type, segment.columns[slot]};
    };
    if (plan_.measures[index].companion) {
      operands.columns[1] = companions_[index].column(segment, batch.arena);
      if (!operands.columns[1]) return false;
      batch.load_rows();
    }
    if (feed.source == nullptr) {
      const Node* node = lookups_[index].node(*segment.shape, segment.inherited);
      if (node == nullptr) return false;
      operands.columns[0] = Column::constant(node->value, segment.size, batch.arena);
      update_raw(index, feed, operands, stretches);
    } else if (feed.source->kind != MeasureSource::Kind::raw) {
      operands.is_partial = true;
      std::ranges::transform(feed.slots, operands.columns.begin(), column);
      if (feed.source->kind == MeasureSource::Kind::inclusive_partial) {
        if (!is_included_in_parent(*segment.shape))
          groups_.settled(index).update(operands, stretches);
        return false;
      }

      groups_.measure(index).update(operands, stretches);
    } else if (feed.slots.empty()) {
      update_raw(index, feed, operands, stretches);
    } else {
      for (const std::size_t slot : feed.slots) {
        operands.columns[0] = column(slot);
        update_raw(index, feed, operands, stretches);
      }
    }
    return true;
  }

  /// Older files have numbers as text, so text counts where it spells one.
  void update_raw(std::size_t index, const Feed& feed, Operands operands,
                  std::span<const Stretch> stretches) {
    const Column column = operands.columns[0];
    Accumulator& accumulator = feed.is_doubtful ? groups_.settled(index) : groups_.measure(index);
    if (!is_text(column.type) || !plan_.measures[index].quantity->state.is_arithmetic) {
      return accumulator.update(operands, stretches);
    }
    for (const Stretch& stretch : stretches) {
      for (std::uint32_t i = stretch.begin; i < stretch.end; ++i) {
        const Value number = parse_number(column[i].text());
        operands.columns[0] = {number.type, &number.cell};
        const Stretch one{0, 1, stretch.group};
        number ? accumulator.update(operands, {&one, 1}) : void(measures_with_text_.insert(index));
      }
    }
  }

  /// Whether the record of the parent path, whose inclusive value has this one's, is in its group.
  bool is_included_in_parent(const Shape& shape) {
    const Node* path = full_path_.of(shape);
    return path != nullptr && path->parent != nullptr &&
           !plan_.keys.includes_node(*path->attribute);
  }

  Catalog& catalog_;
  const AggregationPlan& plan_;
  Totals& totals_;
  Grouper grouper_;
  Groups groups_;
  std::vector<Merge> merges_;
  Projection full_path_;
  std::vector<Lookup> lookups_;  ///< of each measure's operand
  std::vector<Lookup> companions_;
  IdTable<std::vector<Feed>> feeds_;  ///< by list of columns
  std::set<std::size_t> measures_with_text_;
  std::set<std::size_t> measures_fed_;
  std::set<std::size_t> measures_starved_;
  std::set<std::size_t> measures_with_partials_;
};

class Aggregation final : public Stage {
 public:
  Aggregation(const Job& job, const AggregationPlan& plan, Stage& next)
      : job_(job), plan_(plan), next_(next), totals_{Groups(job, plan)} {}

  std::unique_ptr<Worker> worker() override {
    return std::make_unique<AggregationWorker>(job_, plan_, totals_);
  }

  void save(StateWriter& out) override {
    totals_.groups.save(out);
    totals_.runs.save(out, job_.catalog);

    for (const std::set<std::size_t>* measures : totals_.lists_of_measures()) {
      out(measures->size());
      for (const std::size_t index : *measures) out(index);
    }
  }

  void merge(StateReader& in) override {
    totals_.groups.absorb(in, plan_.run_number);
    totals_.runs.merge(in);

    for (std::set<std::size_t>* measures : totals_.lists_of_measures()) {
      for (std::uint64_t count = in.number(); count > 0; --count) measures->insert(in.number());
    }
  }

  void finish() override {
    std::set<std::string_view> names;
    for (const std::size_t index : totals_.measures_with_text) {
      names.insert(plan_.measures[index].operand.text());
    }
    for (const std::string_view name : names) {
      job_.warn(fill_in("values of {} that are not numbers are left out of its aggregates", name));
    }
    for (const std::size_t index : totals_.measures_starved) {
      if (!totals_.measures_fed.contains(index))
        continue;  // then the operand is reported as missing
      job_.warn(fill_in("records that hold only other aggregates of {} are left out of this one",
                        plan_.measures[index].operand.text()));
      break;
    }
    for (std::size_t index = 0; index < plan_.measures.size(); ++index) {
      if (!plan_.measures[index].is_inclusive && !totals_.measures_with_partials.contains(index))
        totals_.groups.add_settled(index);
    }
    const Results results(job_, plan_, std::move(totals_.groups));
    const RunEnd end{results.size(), {{}, totals_.runs.common(job_.catalog).globals}};
    feed(job_, results.size(), std::bind_front(&Results::records, &results), {&end, 1}, next_);
    next_.finish();
  }

 private:
  const Job& job_;
  const AggregationPlan& plan_;
  Stage& next_;
  Totals totals_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& job, const AggregationPlan& plan, Stage& next) {
  return std::make_unique<Aggregation>(job, plan, next);
}

}  // namespace caliq

#include "query/transform.hpp"

#include <algorithm>
#include <array>

namespace caliq {
namespace {

/// Applies one assignment. A record that gets the value gets another shape, so a segment is split
/// where only some do.
class Assigner {
 public:
  Assigner(Catalog& catalog, const Assignment& assignment)
      : catalog_(catalog),
        assignment_(assignment),
        condition_(assignment.condition),
        lookups_(assignment.operands.begin(), assignment.operands.end()) {}

  void apply(Batch& batch) {
    input_.swap(batch.segments);
    batch.segments.clear();
    for (Segment segment : input_) {
      const Verdict verdict = condition_.evaluate(segment, batch.arena);
      if (verdict.marks != nullptr) {
        keep(batch, select_records(batch, segment, verdict.marks, false));
        segment = select_records(batch, segment, verdict.marks);
        if (segment.size > 0) assign(batch, segment);
      } else if (verdict.all) {
        assign(batch, segment);
      } else {
        keep(batch, segment);
      }
    }
  }

 private:
  struct Extension {
    Type type = Type::none;
    const Shape* shape = nullptr;
  };

  static void keep(Batch& batch, const Segment& segment) {
    if (segment.size > 0) batch.segments.push_back(segment);
  }

  void assign(Batch& batch, const Segment& segment) {
    operands_.clear();
    for (Lookup& lookup : lookups_) operands_.push_back(lookup.column(segment, batch.arena));
    const Computed computed =
        assignment_.function->compute({operands_, assignment_.number, segment.size, batch.arena});
    if (!computed.column) return keep(batch, segment);

    Segment extended = segment;
    extended.shape = extend(*segment.shape, computed.column.type);
    auto* columns = batch.arena.allocate<const Cell*>(extended.shape->columns.size());
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < segment.shape->columns.size(); ++slot) {
      if (!is_replaced(segment.shape->columns[slot])) columns[count++] = segment.columns[slot];
    }
    columns[count] = computed.column.cells;
    extended.columns = columns;
    if (computed.present != nullptr) {
      keep(batch, select_records(batch, segment, computed.present, false));
      extended = select_records(batch, extended, computed.present);
    }
    keep(batch, extended);
  }

  [[nodiscard]] bool is_replaced(const Attribute* old) const {
    return old->name == assignment_.name;
  }

  const Shape* extend(const Shape& shape, Type type) {
    Extension& extension = extensions_[shape.id];
    if (extension.type == type) return extension.shape;
    Catalog::Editor editor = catalog_.edit();
    const Attribute*& attribute = attributes_.at(static_cast<std::size_t>(type));
    if (attribute == nullptr) {
      attribute = &editor.attribute({assignment_.name.text(), type,
                                     property::as_value | property::skip_events,
                                     assignment_.labels.alias, assignment_.labels.unit});
    }
    std::vector<const Attribute*> columns(shape.columns.begin(), shape.columns.end());
    std::erase_if(columns, [&](const Attribute* old) { return is_replaced(old); });
    columns.push_back(attribute);
    extension = {type, &editor.shape(shape.refs, columns)};
    return extension.shape;
  }

  Catalog& catalog_;
  const Assignment& assignment_;
  Filter condition_;
  std::vector<Lookup> lookups_;
  std::array<const Attribute*, static_cast<std::size_t>(Type::none)> attributes_{};
  IdTable<Extension> extensions_;
  std::vector<Segment> input_;
  std::vector<Column> operands_;
};

class TransformWorker final : public Stage::Worker {
 public:
  TransformWorker(Catalog& catalog, const TransformPlan& plan, std::unique_ptr<Worker> next)
      : filter_(plan.filter), filters_(!plan.filter.is_always_true()), next_(std::move(next)) {
    for (const Assignment& assignment : plan.assignments)
      assigners_.emplace_back(catalog, assignment);
  }

  void consume(Batch& batch, Turn& turn) override {
    for (Assigner& assigner : assigners_) assigner.apply(batch);
    if (filters_) filter_.apply(batch);
    next_->consume(batch, turn);
  }

  Pruner* pruner() override { return filters_ ? &filter_ : nullptr; }

 private:
  std::vector<Assigner> assigners_;
  Filter filter_;
  bool filters_;
  std::unique_ptr<Worker> next_;
};

class Transform final : public Stage {
 public:
  Transform(const Job& job, const TransformPlan& plan, Stage& next)
      : job_(job), plan_(plan), next_(next) {}

  std::unique_ptr<Worker> worker() override {
    return std::make_unique<TransformWorker>(job_.catalog, plan_, next_.worker());
  }

  void finish() override { next_.finish(); }

 private:
  const Job& job_;
  const TransformPlan& plan_;
  Stage& next_;
};

}  // namespace

std::unique_ptr<Stage> make_transform(const Job& job, const TransformPlan& plan, Stage& next) {
  return std::make_unique<Transform>(job, plan, next);
}

}  // namespace caliq

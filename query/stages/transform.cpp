#include "query/stages/transform.hpp"

#include "query/levels.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

class OperandReader {
 public:
  OperandReader(Catalog& catalog, const Operand& operand)
      : catalog_(&catalog), operand_(operand), lookup_(operand.name), levels_(operand.name) {}

  Column read(Batch& batch, const Segment& segment) {
    const auto constant = [&](Value value) {
      return Column::constant(value, segment.size, batch.arena);
    };
    if (operand_.kind == Operand::Kind::constant) return constant(operand_.constant);
    if (operand_.kind == Operand::Kind::run_number)
      return constant(Value::of(batch.runs_before + segment.run + 1));
    const Value joined =
        operand_.kind == Operand::Kind::all_levels ? joined_levels(*segment.shape) : Value();
    return joined ? constant(joined) : lookup_.column(segment, batch.arena);
  }

 private:
  /// None unless there are several.
  Value joined_levels(const Shape& shape) {
    std::optional<Value>& joined = joined_[shape.id];
    if (joined) return *joined;
    if (lookup_.slot(shape) != Lookup::no_slot || levels_.nodes(shape).size() < 2)
      return joined.emplace();
    return joined.emplace(Value{Type::string, catalog_->edit().name(levels_.text(shape)).cell});
  }

  Catalog* catalog_;
  Operand operand_;
  Lookup lookup_;
  Levels levels_;
  IdTable<std::optional<Value>> joined_;
};

/// Applies one assignment. A record that gets the value gets another shape, so a segment is split
/// where only some do.
class Assigner {
 public:
  Assigner(Catalog& catalog, const Assignment& assignment)
      : assignment_(assignment),
        condition_(assignment.condition),
        adder_(catalog, assignment.name, assignment.labels) {
    for (const Operand& operand : assignment.operands) readers_.emplace_back(catalog, operand);
  }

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
  static void keep(Batch& batch, const Segment& segment) {
    if (segment.size > 0) batch.segments.push_back(segment);
  }

  void assign(Batch& batch, const Segment& segment) {
    operands_.clear();
    for (OperandReader& reader : readers_) operands_.push_back(reader.read(batch, segment));
    const Computed computed =
        assignment_.function->compute({operands_, assignment_.number, segment.size, batch.arena});
    if (!computed.column) return keep(batch, segment);
    if (computed.outliers != nullptr) {
      assign(batch, select_records(batch, segment, computed.outliers, false));
      return assign(batch, select_records(batch, segment, computed.outliers));
    }
    Segment extended = adder_.add(segment, computed.column, batch.arena);
    if (computed.present != nullptr) {
      keep(batch, select_records(batch, segment, computed.present, false));
      extended = select_records(batch, extended, computed.present);
    }
    keep(batch, extended);
  }

  const Assignment& assignment_;
  Filter condition_;
  std::vector<OperandReader> readers_;
  ColumnAdder adder_;
  std::vector<Segment> input_;
  std::vector<Column> operands_;
};

class TransformWorker final : public PassingWorker, Pruner {
 public:
  TransformWorker(Catalog& catalog, const TransformPlan& plan)
      : filter_(plan.filter), filters_(!plan.filter.is_always_true()) {
    for (const Assignment& assignment : plan.assignments)
      assigners_.emplace_back(catalog, assignment);
  }

  Pruner* pruner() override { return filters_ ? this : next->pruner(); }
  [[nodiscard]] bool takes_transient_shapes() const override {
    return next->takes_transient_shapes();
  }

 private:
  void change(Batch& batch, Turn& /*turn*/) override {
    for (Assigner& assigner : assigners_) assigner.apply(batch);
    if (filters_) filter_.apply(batch);
  }

  bool may_match(const Shape& shape, std::span<const ValueRange> ranges,
                 const Node* inherited) override {
    Pruner* later = next->pruner();
    return filter_.may_match(shape, ranges, inherited) &&
           (later == nullptr || later->may_match(shape, ranges, inherited));
  }

  std::vector<Assigner> assigners_;
  Filter filter_;
  bool filters_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& job, const TransformPlan& plan, Stage& next) {
  return std::make_unique<PassThrough>(
      next, [&] { return std::make_unique<TransformWorker>(job.catalog, plan); });
}

}  // namespace caliq

#include "query/stages/narrow.hpp"

#include <algorithm>

#include "query/lookup.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

class NarrowWorker final : public PassingWorker {
 public:
  NarrowWorker(Catalog& catalog, const NarrowPlan& plan)
      : catalog_(catalog),
        plan_(plan),
        nodes_(catalog, [this](const Attribute& attribute) { return keeps(attribute); }) {}

 private:
  struct Narrowed {
    const Shape* shape = nullptr;
    std::vector<std::size_t> slots;
  };

  [[nodiscard]] bool keeps(const Attribute& attribute) const {
    const auto is_among = [&](const std::vector<Name>& names) {
      return std::ranges::any_of(names, [&](Name name) { return attribute.answers_to(name); });
    };
    if (attribute.alias != attribute.name &&
        std::count(plan_.aliases.begin(), plan_.aliases.end(), attribute.alias) > 0)
      return false;
    return is_among(plan_.kept) || (plan_.keeps_path && attribute.is(property::nested)) ||
           (plan_.keeps_all && !is_among(plan_.excluded));
  }

  const Narrowed& narrow(const Shape& shape) {
    Narrowed& narrowed = shapes_[shape.id];
    if (narrowed.shape != nullptr) return narrowed;
    std::vector<const Attribute*> columns;
    for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
      if (!keeps(*shape.columns[slot])) continue;
      columns.push_back(shape.columns[slot]);
      narrowed.slots.push_back(slot);
    }
    const Node* chain = plan_.keeps_all ? nullptr : nodes_.of(shape);
    narrowed.shape = &catalog_.edit().shape(
        plan_.keeps_all ? shape.refs : std::span(&chain, chain != nullptr ? 1 : 0), columns);
    return narrowed;
  }

  void change(Batch& batch, Turn& /*turn*/) override {
    for (Segment& segment : batch.segments) {
      const Narrowed& narrowed = narrow(*segment.shape);
      auto* columns = batch.arena.allocate<const Cell*>(narrowed.slots.size());
      for (std::size_t i = 0; i < narrowed.slots.size(); ++i)
        columns[i] = segment.columns[narrowed.slots[i]];
      segment.shape = narrowed.shape;
      segment.columns = columns;
    }
  }

  Catalog& catalog_;
  const NarrowPlan& plan_;
  Projection nodes_;
  IdTable<Narrowed> shapes_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const Job& job, const NarrowPlan& plan, Stage& next) {
  return std::make_unique<PassThrough>(
      next, [&] { return std::make_unique<NarrowWorker>(job.catalog, plan); });
}

}  // namespace caliq

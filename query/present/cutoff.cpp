#include "query/present/cutoff.hpp"

#include <cmath>
#include <limits>

#include "format/support/hot_loop.hpp"
#include "query/expression/arithmetic.hpp"

namespace caliq {

namespace {

CALIQ_HOT_LOOP double best_integer(Column column, std::size_t size, bool is_highest) {
  // With some bits flipped, the best is the highest as a signed integer.
  const Cell flip = (column.type == Type::int64 ? 0 : Cell{1} << 63) ^ (is_highest ? 0 : ~Cell{0});
  auto best = std::numeric_limits<std::int64_t>::min();
  for (std::size_t i = 0; i < size; ++i)
    best = std::max(best, static_cast<std::int64_t>(column.cells[i] ^ flip));
  return Value{column.type, static_cast<Cell>(best) ^ flip}.real();
}

}  // namespace

std::optional<Cutoff> Cutoff::of(const PresentationPlan& plan) {
  // The globals of a result come from the runs that reach the tally, which must not vary.
  if (!plan.is_limited() || plan.order.empty() || !plan.order.front().name || plan.needs.globals)
    return {};
  return Cutoff(plan.order.front(), plan.limit);
}

double Cutoff::threshold() const {
  return best_.empty() || best_.size() < limit_ ? -HUGE_VAL : best_.top();
}

bool Cutoff::may_match(const Shape& shape, std::span<const ValueRange> ranges,
                       const Node* /*inherited*/) {
  const std::size_t slot = lookup_.slot(shape);
  if (!key_.is_stored || slot >= ranges.size() || !is_number(ranges[slot].min.type)) return true;
  // A range leaves NaN out, and NaN sorts as the smallest.
  if (!key_.is_descending && ranges[slot].min.type == Type::real) return true;
  return sign() * (key_.is_descending ? ranges[slot].max : ranges[slot].min).real() >= threshold();
}

void Cutoff::apply(Batch& batch) {
  const double direction = sign();
  keys_.clear();
  for (Segment& segment : batch.segments) {
    const Column key = lookup_.column(segment, batch.arena);
    if (is_number(key.type) && key.type != Type::real && threshold() > -HUGE_VAL &&
        direction * best_integer(key, segment.size, key_.is_descending) < threshold())
      segment.size = 0;
    const Column reals =
        keys_.emplace_back(is_number(key.type) ? as_reals(key, segment.size, batch.arena) : key);
    double least = threshold();
    for (std::size_t i = 0; reals.type == Type::real && i < segment.size; ++i) {
      if (!(direction * real_at(reals, i) > least)) continue;
      best_.push(direction * real_at(reals, i));
      if (best_.size() > limit_) best_.pop();
      least = threshold();
    }
  }
  const double least = threshold();
  if (least == -HUGE_VAL) return;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    Segment& segment = batch.segments[index];
    const Column reals = keys_[index];
    if (!reals && key_.is_descending) segment.size = 0;
    if (reals.type != Type::real || segment.size == 0) continue;
    auto* marks = batch.arena.allocate<std::uint8_t>(segment.size);
    for (std::size_t i = 0, size = segment.size; i < size; ++i)
      marks[i] = direction * real_at(reals, i) < least ? 0 : 1;
    segment = select_records(batch, segment, marks);
  }
  std::erase_if(batch.segments, [](const Segment& segment) { return segment.size == 0; });
}

}  // namespace caliq

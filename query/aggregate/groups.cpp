#include "query/aggregate/groups.hpp"

#include <algorithm>

#include "format/support/hash.hpp"

namespace caliq {

Groups::Groups(const Job& job, const AggregationPlan& plan) {
  const bool has_inclusive =
      std::any_of(plan.measures.begin(), plan.measures.end(),
                  [](const Measure& measure) { return measure.is_inclusive; });
  accumulators_.push_back(make_accumulator(StateKind::earliest));
  accumulators_.push_back(has_inclusive ? make_accumulator(StateKind::earliest) : nullptr);
  for (const Measure& measure : plan.measures) {
    accumulators_.push_back(
        make_accumulator(measure.quantity->state, job.memory_budget / plan.measures.size()));
    const bool settles = measure.is_inclusive || measure.quantity->state == StateKind::count;
    accumulators_.push_back(settles ? make_accumulator(measure.quantity->state) : nullptr);
  }
}

std::uint32_t Groups::find_or_add(std::span<const std::uint64_t> wanted) {
  return index_.intern(
      hash_words(wanted),
      [&](std::uint32_t group) {
        const std::span<const std::uint64_t> known = key(group);
        return std::equal(wanted.begin(), wanted.end(), known.begin(), known.end(),
                          std::equal_to());
      },
      [&] {
        words_.insert(words_.end(), wanted.begin(), wanted.end());
        starts_.push_back(words_.size());
        return size() - 1;
      });
}

void Groups::make_room() {
  if (size() <= room_) return;
  room_ = size() + size() / 8 + 32;
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->resize(room_);
  }
}

void Groups::combine(const Groups& other, std::span<const Merge> merges) {
  make_room();
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    if (accumulators_[i]) accumulators_[i]->combine(*other.accumulators_[i], merges);
  }
}

void Groups::absorb(const Groups& other) {
  std::vector<Merge> merges(other.size());
  for (std::uint32_t group = 0; group < other.size(); ++group) {
    merges[group] = {group, find_or_add(other.key(group))};
  }
  combine(other, merges);
}

void Groups::add_settled(std::size_t index) {
  std::vector<Merge> in_place(size());
  for (std::uint32_t group = 0; group < size(); ++group) in_place[group] = {group, group};
  measure(index).combine(settled(index), in_place);
}

void Groups::keep_text(Catalog& catalog) {
  for (std::size_t i = 2; i < accumulators_.size(); ++i) {
    if (accumulators_[i]) accumulators_[i]->keep_text(catalog);
  }
}

void Groups::clear() {
  words_.clear();
  starts_.resize(1);
  index_.clear();
  room_ = 0;
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->resize(0);
  }
}

}  // namespace caliq

#include "query/present/collector.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <limits>

#include "query/levels.hpp"

namespace caliq {
namespace {

constexpr std::uint64_t most_in_memory = std::numeric_limits<std::uint32_t>::max();

SortRules rules_of(const PresentationPlan& plan) {
  SortRules rules{{}, plan.needs.is_tree};
  for (const SortKey& key : plan.order) rules.is_descending.push_back(key.is_descending);
  return rules;
}

}  // namespace

Collector::Collector(const Job& job, const PresentationPlan& plan, Formatter& formatter)
    : job_(job),
      plan_(plan),
      formatter_(formatter),
      rules_(rules_of(plan)),
      keys_(plan.order.size()),
      spilled_(rules_) {}

void Collector::add(const RowMaker& rows, Arena cells, std::span<const RunEnd> ends) {
  for (const RunEnd& end : ends)
    run_ends_.push_back({spilled_count_ + records_.size() + end.position, end.run});
  if (rows.records.empty()) return;
  records_.insert(records_.end(), rows.records.begin(), rows.records.end());
  for (std::size_t key = 0; key < keys_.size(); ++key)
    keys_[key].insert(keys_[key].end(), rows.sort_values[key].begin(), rows.sort_values[key].end());
  // Lists double as they grow, and sorting needs room of its own.
  constexpr std::size_t sorting_bytes = 32;
  bytes_ +=
      cells.used_bytes() +
      rows.records.size() * (2 * sizeof(Record) + 2 * sizeof(Value) * keys_.size() + sorting_bytes);
  arenas_.push_back(std::move(cells));
  if (!plan_.needs.whole_result &&
      (bytes_ > job_.memory_budget || records_.size() > most_in_memory / 2))
    spill();
  if (records_.size() > most_in_memory)
    throw Error("this format takes at most 4,294,967,295 records");
}

std::vector<std::uint32_t> Collector::sort() const {
  std::vector<std::uint32_t> order = sorted_order(keys_, records_.size(), rules_);
  if (plan_.limit < order.size()) order.resize(plan_.limit);
  return order;
}

void Collector::spill() {
  formatter_.survey(records_, spilled_count_);
  for (std::vector<Value>& key : keys_) spell_chains(key, arenas_.emplace_back());
  spilled_.add(records_, keys_, sort(), spilled_count_);
  spilled_count_ += records_.size();
  records_.clear();
  for (std::vector<Value>& key : keys_) key.clear();
  arenas_.clear();
  bytes_ = 0;
}

/// So that what LIMIT has dropped has no say in the columns and their widths.
void Collector::keep_only(std::vector<std::uint32_t>& order) {
  std::vector<std::uint32_t> kept = order;
  std::ranges::sort(kept);
  const auto new_position = [&](std::size_t old) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(kept, old) - kept.begin());
  };
  for (std::uint32_t& position : order) position = new_position(position);
  for (RunEnd& end : run_ends_) end.position = new_position(end.position);
  for (std::size_t i = 0; i < kept.size(); ++i) records_[i] = records_[kept[i]];
  records_.resize(kept.size());
}

void Collector::finish(Record globals) {
  if (!plan_.if_empty.empty() && spilled_count_ + records_.size() == 0) job_.warn(plan_.if_empty);
  if (spilled_.empty()) {
    for (std::vector<Value>& key : keys_) rank_chains(key, arenas_.emplace_back());
    order_ = sort();
    if (order_.size() < records_.size()) keep_only(order_);
  } else {
    spill();
  }
  keys_.clear();
  count_ = std::min<std::uint64_t>(spilled_count_ + records_.size(), plan_.limit);
  formatter_.prepare({records_, order_, globals});
}

/// Among sorted records a run ends, for now, wherever the next record is of another.
void Collector::note_run(Portion& portion, std::uint64_t position) {
  const RunEnd* run = &*std::ranges::partition_point(
      run_ends_, [&](const RunEnd& end) { return end.position <= position; });
  const RunEnd* before = std::exchange(current_run_, run);
  if (before != nullptr && before != run)
    portion.run_ends.push_back({portion.positions.size(), before->run});
}

bool Collector::take(Portion& portion) {
  if (is_exhausted_) return false;
  portion.records.clear();
  portion.positions.clear();
  portion.run_ends.clear();
  portion.cells.reset();
  for (const std::uint64_t end = std::min(given_ + Slicing::slice_records, count_); given_ < end;
       ++given_) {
    std::uint64_t position = spilled_.empty() ? order_[given_] : 0;
    if (!spilled_.empty()) spilled_.next(portion.cells, portion.records.emplace_back(), position);
    if (plan_.needs.whole_records) note_run(portion, position);
    portion.positions.push_back(static_cast<std::uint32_t>(std::min(position, most_in_memory)));
  }
  is_exhausted_ = given_ == count_;
  if (!is_exhausted_) return true;
  if (current_run_ != nullptr)
    portion.run_ends.push_back({portion.positions.size(), current_run_->run});
  for (std::size_t i = 0; i < run_ends_.size() && !plan_.is_limited(); ++i) {
    const bool is_empty = run_ends_[i].position == (i > 0 ? run_ends_[i - 1].position : 0);
    if (is_empty) portion.run_ends.push_back({portion.positions.size(), run_ends_[i].run});
  }
  return true;
}

void Collector::fill(Portion& portion) const {
  if (!spilled_.empty()) return;
  portion.records.resize(portion.positions.size());
  for (std::size_t i = 0; i < portion.positions.size(); ++i)
    portion.records[i] = records_[portion.positions[i]];
  for (const Record& record : portion.records) __builtin_prefetch(record.cells, 0, 1);
}

}  // namespace caliq

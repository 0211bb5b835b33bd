#include "query/aggregate/groups.hpp"

#include <algorithm>

#include "format/support/hash.hpp"
#include "format/support/lists.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t groups_in_cache = 4096;

std::uint32_t hash_of(std::span<const std::uint64_t> key) {
  return static_cast<std::uint32_t>(hash_words(key));
}

}  // namespace

Groups::Groups(const Job& job, const AggregationPlan& plan) : plan_(&plan) {
  starts_.push_back(0);
  const bool has_inclusive = std::ranges::any_of(
      plan.measures, [](const Measure& measure) { return measure.is_inclusive; });
  accumulators_.push_back(make_accumulator(StateKind::first_position));
  accumulators_.push_back(has_inclusive ? make_accumulator(StateKind::first_position) : nullptr);
  for (const Measure& measure : plan.measures) {
    accumulators_.push_back(
        make_accumulator(measure.quantity->state, job.memory_budget / plan.measures.size()));
    accumulators_.emplace_back();
  }
}

Accumulator& Groups::made(std::size_t slot) {
  if (!accumulators_[slot]) {
    accumulators_[slot] = make_accumulator(plan_->measures[slot / 2 - 1].quantity->state);
    accumulators_[slot]->resize(room_);
  }
  return *accumulators_[slot];
}

[[gnu::always_inline]] inline std::uint32_t Groups::find_or_add(
    std::span<const std::uint64_t> wanted, std::uint32_t hash) {
  const std::uint32_t found =
      index_.intern(hash, [&](std::uint32_t group) { return same_items(wanted, key(group)); });
  if (found == size()) {
    std::uint64_t* added = words_.extend(wanted.size());
    for (const std::uint64_t word : wanted) *added++ = word;
    starts_.push_back(words_.size());
  }
  return found;
}

template <class KeyAt, class Found>
void Groups::find_or_add_each(std::uint32_t count, const KeyAt& key_at, const Found& found) {
  hashes_.resize(count);
  for (std::uint32_t i = 0; i < count; ++i) hashes_[i] = hash_of(key_at(i));
  // A look-up reads a slot, then a start, then a key. Each is fetched some look-ups ahead.
  constexpr std::uint32_t ahead = 16;

  for (std::uint32_t i = 0; i < count; ++i) {
    if (i + 3 * ahead < count && size() > groups_in_cache) {
      index_.prefetch(hashes_[i + 3 * ahead]);
      __builtin_prefetch(&starts_[index_.guess(hashes_[i + 2 * ahead])]);
      const std::uint64_t* words = words_.data() + starts_[index_.guess(hashes_[i + ahead])];
      __builtin_prefetch(words);
    }
    found(i, find_or_add(key_at(i), hashes_[i]));
  }
}

std::uint32_t Groups::find_or_add(std::span<const std::uint64_t> wanted) {
  return find_or_add(wanted, hash_of(wanted));
}

void Groups::find_or_add(std::span<const std::uint64_t> keys, std::span<Stretch> stretches) {
  const std::size_t width = keys.size() / stretches.size();
  const auto look_up_next = [&](std::size_t count) {
    find_or_add_each(
        static_cast<std::uint32_t>(count),
        [&](std::size_t i) { return keys.subspan(i * width, width); },
        [&](std::size_t i, std::uint32_t group) { stretches[i].group = group; });
    keys = keys.subspan(count * width);
    stretches = stretches.subspan(count);
  };
  constexpr std::uint32_t sample = 32;
  constexpr std::uint32_t nearly_all = 30;
  const std::uint32_t before = size();
  if (!allows_repeats_ || before <= groups_in_cache || stretches.size() <= sample)
    return look_up_next(stretches.size());
  look_up_next(sample);
  if (size() - before < nearly_all) return look_up_next(stretches.size());
  for (Stretch& stretch : stretches) {
    stretch.group = size();
    starts_.push_back(starts_[stretch.group] + width);
  }
  words_.append(keys);
  index_.skip(static_cast<std::uint32_t>(stretches.size()));
}

void Groups::make_room(std::uint32_t groups) {
  if (groups <= room_) return;
  room_ = groups + std::min(groups / 8, groups_in_cache) + 32;
  for (const auto& accumulator : accumulators_) {
    if (accumulator) accumulator->resize(room_);
  }
}

void Groups::match(const Groups& other, std::vector<Merge>& merges) {
  merges.resize(other.size());
  find_or_add_each(
      other.size(), [&](std::uint32_t group) { return other.key(group); },
      [&](std::uint32_t from, std::uint32_t into) { merges[from] = {from, into}; });
}

void Groups::combine(const Groups& other, std::span<const Merge> merges) {
  std::uint32_t groups = 0;
  for (const Merge& merge : merges) groups = std::max(groups, merge.into + 1);
  make_room(groups);
  for (std::size_t i = 0; i < accumulators_.size(); ++i) {
    if (other.accumulators_[i]) made(i).combine(*other.accumulators_[i], merges);
  }
}

void Groups::save(StateWriter& out) {
  out(size());
  Key each;
  for (std::uint32_t group = 0; group < size(); ++group) {
    each.assign(key(group));
    out(each.path(), each.others(), each.entry_count());
    for (std::size_t i = 0; i < each.entry_count(); ++i) {
      const Key::Entry entry = each.entry(i);
      out(entry.attribute, entry.value, entry.is_inherited);
    }
  }
  for (const auto& accumulator : accumulators_) {
    out(accumulator != nullptr);
    if (accumulator) accumulator->save(out, size());
  }
}

void Groups::absorb(StateReader& in, Name run_number) {
  std::vector<std::uint32_t> targets(in.number());
  Key each;
  std::vector<Key::Entry> entries;
  for (std::uint32_t& target : targets) {
    const auto* path = in.next<const Node*>();
    each.reset(path, in.next<const Node*>());
    entries.resize(in.number());
    for (Key::Entry& entry : entries) {
      in(entry.attribute, entry.value, entry.is_inherited);
      if (entry.attribute->name == run_number) entry.value.cell += in.before().runs;
    }
    // As Grouper has them. The other process may have met the names in another order.
    const auto own_end = std::ranges::find_if(entries, std::mem_fn(&Key::Entry::is_inherited));
    const auto by_rank = [](const Key::Entry& a, const Key::Entry& b) {
      return a.attribute->rank < b.attribute->rank;
    };
    if (!std::is_sorted(entries.begin(), own_end, by_rank))
      std::stable_sort(entries.begin(), own_end, by_rank);
    for (const Key::Entry& entry : entries)
      each.add(*entry.attribute, entry.value.cell, entry.is_inherited);
    target = find_or_add(each.words());
  }
  make_room();
  for (std::size_t slot = 0; slot < accumulators_.size(); ++slot) {
    if (in.next<bool>()) made(slot).combine(in, targets);
  }
}

void Groups::add_settled(std::size_t index) {
  if (!accumulators_[3 + 2 * index]) return;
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

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "format/support/index_table.hpp"
#include "query/aggregate/aggregation.hpp"

namespace caliq {

/// A group's key as words that can be hashed and compared. All that they point to is interned.
class Key {
 public:
  /// A key value that is not part of the two chains.
  struct Entry {
    const Attribute* attribute;
    Value value;
    bool is_inherited;
  };

  Key() = default;
  explicit Key(std::span<const std::uint64_t> words) : words_(words.begin(), words.end()) {}

  /// Starts over with the chain of nested nodes and the chain of the other nodes.
  void reset(const Node* path, const Node* others) {
    words_.assign(
        {reinterpret_cast<std::uintptr_t>(path), reinterpret_cast<std::uintptr_t>(others)});
  }
  void assign(std::span<const std::uint64_t> words) { words_.assign(words.begin(), words.end()); }
  void set_path(const Node* path) { words_[0] = reinterpret_cast<std::uintptr_t>(path); }

  void add(const Attribute& attribute, Cell cell, bool is_inherited = false) {
    words_.push_back(reinterpret_cast<std::uintptr_t>(&attribute) | (is_inherited ? 1 : 0));
    words_.push_back(cell);
  }
  void set_cell(std::size_t entry, Cell cell) { words_[3 + 2 * entry] = cell; }

  // NOLINTBEGIN(performance-no-int-to-ptr)
  [[nodiscard]] const Node* path() const { return reinterpret_cast<const Node*>(words_[0]); }
  [[nodiscard]] const Node* others() const { return reinterpret_cast<const Node*>(words_[1]); }
  [[nodiscard]] std::size_t entry_count() const { return words_.size() / 2 - 1; }
  [[nodiscard]] Entry entry(std::size_t index) const {
    const std::uint64_t tagged = words_[2 + 2 * index];
    const auto* attribute = reinterpret_cast<const Attribute*>(tagged & ~std::uint64_t{1});
    return {attribute, {attribute->type, words_[3 + 2 * index]}, (tagged & 1) != 0};
  }
  // NOLINTEND(performance-no-int-to-ptr)

  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }

 private:
  std::vector<std::uint64_t> words_;
};

/// Keys, and the states that go with them. A worker fills one for each batch, and merges it into
/// the job's in the order of the input; so sums are added in the same order at any thread count.
class Groups {
 public:
  Groups(const Job& job, const AggregationPlan& plan);

  /// The group with this key, added if need be. Call `make_room` before its states are used.
  std::uint32_t find_or_add(std::span<const std::uint64_t> wanted);
  /// The same for each stretch, whose keys stand in a row and are equally long. It is quicker.
  void find_or_add(std::span<const std::uint64_t> keys, std::span<Stretch> stretches);
  void make_room() { make_room(size()); }

  /// For groups that will be absorbed by others: where nearly every key is new, it spares the
  /// search, and so may add a key twice.
  void allow_repeats() { allows_repeats_ = true; }

  /// Finds or adds each key of `other`.
  void match(const Groups& other, std::vector<Merge>& merges);

  /// Combines all states of `other` into these, where `merges` say. It uses no key, so another
  /// thread may `match` meanwhile.
  void combine(const Groups& other, std::span<const Merge> merges);

  /// Both steps through bytes. Keys that hold `run_number` move on by the runs that come before.
  void save(StateWriter& out);
  void absorb(StateReader& in, Name run_number);

  /// Adds a measure's `settled` states to its own.
  void add_settled(std::size_t index);

  void keep_text(Catalog& catalog);
  void clear();

  /// Frees all but the keys.
  void drop_states() {
    accumulators_.clear();
    index_ = {};
  }

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(starts_.size() - 1);
  }
  [[nodiscard]] std::span<const std::uint64_t> key(std::size_t group) const {
    return {words_.data() + starts_[group], words_.data() + starts_[group + 1]};
  }

  Accumulator& measure(std::size_t index) { return *accumulators_[2 + 2 * index]; }
  /// For an inclusive measure: what came in inclusive already, and so is not rolled up.
  /// For any other: the records that may stand for no record at all; see `is_implied_ancestor`.
  Accumulator& settled(std::size_t index) { return made(3 + 2 * index); }
  /// The position of each group's first record, and of its first with an inclusive operand.
  Accumulator& first_record() { return *accumulators_[0]; }
  Accumulator& first_inclusive_record() { return *accumulators_[1]; }

 private:
  std::uint32_t find_or_add(std::span<const std::uint64_t> wanted, std::uint32_t hash);
  void make_room(std::uint32_t groups);
  template <class KeyAt, class Found>
  void find_or_add_each(std::uint32_t count, const KeyAt& key_at, const Found& found);

  /// Settled states are rare, so they are made on first use.
  Accumulator& made(std::size_t slot);

  const AggregationPlan* plan_;
  bool allows_repeats_ = false;
  GrowingArray<std::uint64_t> words_;
  GrowingArray<std::size_t> starts_;
  IndexTable index_;
  std::vector<std::uint32_t> hashes_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;  ///< null where one is not needed
  std::uint32_t room_ = 0;
};

}  // namespace caliq

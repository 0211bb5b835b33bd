#pragma once

#include <vector>

#include "recorder/core/event.hpp"

namespace caliq::recorder {

/// A value of an attribute that is no part of the path.
struct Held {
  const Key* key = nullptr;
  Value value;
  bool is_begun = false;    ///< so it should be ended, which one that was set need not be
  std::uint32_t depth = 0;  ///< of the path when it came
  Nanoseconds since = 0;
};

/// The values that a thread holds, oldest first. A thread and those who replay its log each keep
/// one, in step.
class HeldValues {
 public:
  /// Each record of a trace has all that are held, so its memory grows with the square of this.
  static constexpr std::size_t most_keys = 2048;

  [[nodiscard]] const Held* innermost(const Key& key) const {
    if (!has(key)) return nullptr;
    const Held* held = &items_.back();
    while (held->key != &key) --held;
    return held;
  }

  [[nodiscard]] bool has_room_for(const Key& key) const { return keys_ < most_keys || has(key); }

  /// Whether `apply` would take no search and no memory.
  [[nodiscard]] bool is_quick(Op op, const Key& key) const {
    if (op != Op::begin) return !items_.empty() && items_.back().key == &key;
    return items_.size() < items_.capacity() && key.id < counts_.size() && keys_ < most_keys;
  }

  /// Says from which index on the items have changed.
  [[gnu::always_inline]] std::size_t apply(Op op, const Key& key, Value value, std::uint32_t depth,
                                           Nanoseconds now = 0) {
    const Held* old = op == Op::begin ? nullptr : innermost(key);
    const std::size_t index = old != nullptr ? old - items_.data() : items_.size();
    if (old == nullptr) {
      if (!value) return index;
      if (key.id >= counts_.size()) counts_.resize(key.id + 1);
      items_.push_back({&key, value, op == Op::begin, depth, now});
      keys_ += counts_[key.id]++ == 0 ? 1 : 0;
    } else if (value) {
      items_[index].value = value;
      items_[index].since = now;
    } else {
      old == &items_.back() ? items_.pop_back()
                            : void(items_.erase(items_.begin() + (old - items_.data())));
      keys_ -= --counts_[key.id] == 0 ? 1 : 0;
    }
    return index;
  }

  void restart_at(Nanoseconds now) {
    for (Held& held : items_) held.since = now;
  }

  [[nodiscard]] const std::vector<Held>& items() const { return items_; }

 private:
  [[nodiscard]] bool has(const Key& key) const {
    return key.id < counts_.size() && counts_[key.id] > 0;
  }

  std::vector<Held> items_;
  std::vector<std::uint32_t> counts_;  ///< of the items, by key
  std::size_t keys_ = 0;               ///< those that have any
};

}  // namespace caliq::recorder

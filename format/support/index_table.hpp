#pragma once

#include <algorithm>
#include <cstdint>

#include "format/support/growing_array.hpp"

namespace caliq {

/// Numbers keys that live elsewhere, from 0 in order of arrival. Unlike a library's hash table it
/// can be asked to prefetch, which is most of the time where there are millions.
class IndexTable {
 public:
  IndexTable() { slots_.resize(least_slots); }

  /// The number for which `matches(number)` holds, or else the next one: the `size` before the
  /// call.
  template <class Matches>
  std::uint32_t intern(std::uint32_t hash, const Matches& matches) {
    if (2 * std::size_t{size_ - skipped_} >= slots_.size()) grow();
    for (std::size_t at = hash & mask();; at = (at + 1) & mask()) {
      Slot& slot = slots_[at];
      if (slot.successor == 0) return (slot = {hash, ++size_}).successor - 1;
      if (slot.hash == hash && matches(slot.successor - 1)) return slot.successor - 1;
    }
  }

  /// Leaves the next numbers to keys that are not to be found again.
  void skip(std::uint32_t count) {
    size_ += count;
    skipped_ += count;
  }

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask()]); }

  /// After `prefetch`: the number that `intern` will probably give, if below `size`; else 0.
  [[nodiscard]] std::uint32_t guess(std::uint32_t hash) const {
    std::size_t at = hash & mask();
    if (slots_[at].hash != hash) at = (at + 1) & mask();
    return slots_[at].hash == hash ? std::max(slots_[at].successor, 1U) - 1 : 0;
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }

  void clear() {
    // So that one large use does not slow all the small ones after it.
    const bool was_sparse = std::size_t{size_ - skipped_} * 16 < slots_.size();
    const std::size_t count = was_sparse ? least_slots : slots_.size();
    slots_.clear();
    slots_.resize(count);
    size_ = skipped_ = 0;
  }

 private:
  static constexpr std::size_t least_slots = 64;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t successor = 0;  ///< of its number; 0 if it is free
  };

  [[nodiscard]] std::size_t mask() const { return slots_.size() - 1; }

  void grow() {
    GrowingArray<Slot> old = std::move(slots_);
    slots_.resize(2 * old.size());
    for (const Slot& slot : old) {
      if (slot.successor == 0) continue;
      std::size_t at = slot.hash & mask();
      while (slots_[at].successor != 0) at = (at + 1) & mask();
      slots_[at] = slot;
    }
  }

  GrowingArray<Slot> slots_;
  std::uint32_t size_ = 0;
  std::uint32_t skipped_ = 0;
};

}  // namespace caliq

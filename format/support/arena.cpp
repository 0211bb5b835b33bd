#include "format/support/arena.hpp"

namespace caliq {
namespace {

#ifdef CALIQ_ADDRESS_SANITIZER
constexpr bool block_per_allocation = true;  // so that AddressSanitizer sees an overrun
#else
constexpr bool block_per_allocation = false;
#endif
constexpr std::size_t largest_growth = std::size_t{16} << 20;

}  // namespace

void Arena::add_block(std::size_t bytes) {
  const std::size_t size = block_per_allocation ? bytes : std::max(bytes, next_block_bytes_);
  blocks_.push_back(std::make_unique_for_overwrite<char[]>(size));
  next_ = blocks_.back().get();
  room_ = size;
  capacity_ += size;
  next_block_bytes_ = std::min(2 * size, largest_growth);
}

void Arena::reset() {
  if (blocks_.size() == 1 && !block_per_allocation) {
    next_ = blocks_.front().get();
    room_ = capacity_;
    return;
  }
  // The next use probably needs as much again: give it one block.
  next_block_bytes_ = std::max(next_block_bytes_, capacity_);
  blocks_.clear();
  room_ = capacity_ = 0;
}

}  // namespace caliq

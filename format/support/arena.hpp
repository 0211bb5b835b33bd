#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace caliq {

/// Hands out memory that stays in place until `reset`. It runs no destructors and is for one
/// thread. Unlike std::pmr's monotonic resource it keeps its pages across a reset, so that a
/// worker pays for page faults once and not for each batch.
class Arena {
 public:
  explicit Arena(std::size_t first_block_bytes = 4096) : next_block_bytes_(first_block_bytes) {}

  /// Uninitialised room for `count` objects.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    const std::size_t bytes = (count * sizeof(T) + alignment - 1) & ~(alignment - 1);
    if (bytes >= room_) add_block(bytes);
    room_ -= bytes;
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
  }

  template <class T>
  T* filled(std::size_t count, T value) {
    T* items = allocate<T>(count);
    std::uninitialized_fill_n(items, count, value);
    return items;
  }

  template <class T>
  std::span<T> copy(std::span<const T> source) {
    T* items = allocate<T>(source.size());
    std::uninitialized_copy(source.begin(), source.end(), items);
    return {items, source.size()};
  }

  template <class T>
  T* make(const T& value) {
    return filled(1, value);
  }

  /// Invalidates everything that was allocated.
  void reset();

  [[nodiscard]] std::size_t used_bytes() const { return capacity_ - room_; }

 private:
  static constexpr std::size_t alignment = 8;

  void add_block(std::size_t bytes);

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t capacity_ = 0;
  std::size_t next_block_bytes_;
};

/// A growing list whose items stay in the arena after it is gone.
template <class T>
class ArenaList {
 public:
  ArenaList(Arena& arena, std::size_t expected)
      : arena_(arena), capacity_(expected + 16), items_(arena.allocate<T>(capacity_)) {}

  /// Adds what `make()` returns. An item that is made in parts and then copied whole would stall
  /// the processor.
  T& add(const auto& make) {
    if (size_ == capacity_) reserve(2 * capacity_);
    T* item = new (items_ + size_) T(make());
    ++size_;
    return *item;
  }

  void reserve(std::size_t count) {
    if (count <= capacity_) return;
    T* larger = arena_.allocate<T>(capacity_ = std::max(count, 2 * capacity_));
    std::uninitialized_copy_n(std::exchange(items_, larger), size_, larger);
  }

  T& operator[](std::size_t index) const { return items()[index]; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> items() const { return {items_, size_}; }

 private:
  Arena& arena_;
  std::size_t capacity_;
  T* items_;
  std::size_t size_ = 0;
};

}  // namespace caliq

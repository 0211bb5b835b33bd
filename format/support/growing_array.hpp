#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <type_traits>

#include "format/support/zeroed_memory.hpp"

namespace caliq {

/// A vector for what may reach millions of items. A std::vector copies itself as it doubles, and so
/// has the system clear up to three times the pages that it ends with; this one moves its pages.
template <class T>
class GrowingArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  GrowingArray() = default;
  GrowingArray(GrowingArray&& other) noexcept
      : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  GrowingArray& operator=(GrowingArray&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
    return *this;
  }

  void push_back(const T& item) { new (extend(1)) T(item); }

  /// `items` must lie elsewhere.
  void append(std::span<const T> items) {
    std::uninitialized_copy(items.begin(), items.end(), extend(items.size()));
  }

  /// Uninitialised room for `count` more.
  T* extend(std::size_t count) {
    if ((size_ + count) * item_bytes > memory_.size()) [[unlikely]]
      grow(size_ + count);
    return data() + std::exchange(size_, size_ + count);
  }

  void resize(std::size_t size) {
    const std::size_t added = size - std::min(size, size_);
    std::uninitialized_value_construct_n(extend(added), added);
    size_ = size;
  }

  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() const { return memory_.as<T>().data(); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return std::span(data(), size_)[index]; }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  [[gnu::noinline]] void grow(std::size_t size) {
    constexpr std::size_t least_bytes = 256;
    constexpr std::size_t huge_page = 2 << 20;
    // A power of two, since the kernel aligns a mapping to huge pages only if its size allows.
    memory_.resize(std::bit_ceil(std::max(size * item_bytes, least_bytes)));
    if (memory_.size() >= huge_page) memory_.prefer_huge_pages();
  }

  ZeroedMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace caliq

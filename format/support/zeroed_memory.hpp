#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace caliq {

/// Memory that starts as zeros. When large it is a mapping, which grows without a copy, and whose
/// pages cost nothing until they are written.
class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  explicit ZeroedMemory(std::size_t bytes) { resize(bytes); }
  ZeroedMemory(ZeroedMemory&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  ZeroedMemory& operator=(ZeroedMemory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~ZeroedMemory();

  /// Keeps what fits, and may move it. Do not grow again what has shrunk.
  void resize(std::size_t bytes);

  /// For memory that will be written all over. It holds for a mapping, and as that grows.
  void prefer_huge_pages() const;

  [[nodiscard]] std::size_t size() const { return size_; }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(data_), size_ / sizeof(T)};  // NOLINT(bugprone-sizeof-expression)
  }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace caliq

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <tuple>

namespace caliq {

/// Bytes on their way out. Unlike std::string it lends uninitialised room, so a whole record is
/// written after one check of the capacity.
class Buffer {
 public:
  /// Room for `bytes` more. Follow with `advance_to`.
  char* room(std::size_t bytes) {
    if (bytes >= capacity_ - size_) grow(bytes);
    return data_.get() + size_;
  }
  void advance_to(const char* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  void append(std::string_view text) {
    std::ranges::copy(text, room(text.size()));
    size_ += text.size();
  }
  void append(char byte, std::size_t count = 1) {
    std::memset(room(count), byte, count);
    size_ += count;
  }

  /// Back to an earlier size, or forward again over bytes that were there.
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(char* memory) const { std::free(memory); }
  };

  /// With realloc, which moves the pages of a large buffer rather than copy and fault them anew.
  void grow(std::size_t bytes) {
    const std::size_t capacity = std::max(2 * capacity_, size_ + bytes + 256);
    char* larger = static_cast<char*>(std::realloc(data_.get(), capacity));
    if (larger == nullptr) throw std::bad_alloc();
    std::ignore = data_.release();
    data_.reset(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace caliq

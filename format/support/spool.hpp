#pragma once

#include <span>
#include <type_traits>

#include "format/io/file.hpp"

namespace caliq {

/// A list of plain items in a temporary file. Any thread may read what was appended.
template <class Item>
class Spool {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  void append(std::span<const Item> items) {
    if (!file_) file_ = File::temporary();
    file_.write({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
    size_ += items.size();
  }

  void read(std::uint64_t first, std::span<Item> items) const {
    const std::span bytes(reinterpret_cast<char*>(items.data()), items.size_bytes());
    if (file_.read_at(first * sizeof(Item), bytes) != bytes.size())
      throw Error(file_.name(), "the temporary file has lost its end");
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace caliq

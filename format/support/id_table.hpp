#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "format/support/growing_array.hpp"

namespace caliq {

/// The id of a shape that is not in the catalog, and dies with its batch.
inline constexpr std::uint32_t transient_id = ~std::uint32_t{0};

/// A table by node id or shape id that grows as it is used. It remembers nothing of `transient_id`.
template <class T>
class IdTable {
 public:
  T& operator[](std::size_t id) {
    if (id >= items_.size()) {
      if (id == transient_id) return transient_ = T();
      items_.resize(id + std::min<std::size_t>(id / 2, 4096) + 16);
    }
    return items_[id];
  }

 private:
  std::conditional_t<std::is_trivially_copyable_v<T>, GrowingArray<T>, std::vector<T>> items_;
  T transient_{};
};

}  // namespace caliq

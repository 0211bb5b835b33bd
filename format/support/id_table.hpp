#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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
      items_.resize(id + id / 2 + 16);
    }
    return items_[id];
  }

 private:
  std::vector<T> items_;
  T transient_{};
};

}  // namespace caliq

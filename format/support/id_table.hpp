#pragma once

#include <cstddef>
#include <vector>

namespace caliq {

/// A table by node id or shape id that grows as it is used.
template <class T>
class IdTable {
 public:
  T& operator[](std::size_t id) {
    if (id >= items_.size()) items_.resize(id + id / 2 + 16);
    return items_[id];
  }

 private:
  std::vector<T> items_;
};

}  // namespace caliq

#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace caliq {

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (!std::ranges::contains(items, item)) items.push_back(item);
}

/// With a predicate, so that a list of two or three does not become a call to memcmp.
bool same_items(const auto& a, const auto& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to());
}

}  // namespace caliq

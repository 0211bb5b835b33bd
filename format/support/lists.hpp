#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace caliq {

template <class T>
bool contains(const std::vector<T>& items, const T& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (!contains(items, item)) items.push_back(item);
}

template <class T, class Predicate>
bool any_in(const std::vector<T>& items, const Predicate& predicate) {
  return std::any_of(items.begin(), items.end(), predicate);
}

/// With a predicate, so that a list of two or three does not become a call to memcmp.
bool same_items(const auto& a, const auto& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to());
}

}  // namespace caliq

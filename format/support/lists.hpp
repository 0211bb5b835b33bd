#pragma once

#include <algorithm>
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

}  // namespace caliq

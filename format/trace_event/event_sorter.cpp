#include "format/trace_event/event_sorter.hpp"

#include <algorithm>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // it uses what C++23 deprecates
#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>
#pragma GCC diagnostic pop

namespace caliq::trace_event {
namespace {

constexpr auto is_earlier = [](const Event& a, const Event& b) {
  if (a.start != b.start) return a.start < b.start;
  return a.is_slice() != b.is_slice() ? a.is_slice() : a.position < b.position;
};

constexpr auto has_later_head = [](const auto* a, const auto* b) {
  return is_earlier(b->window[b->taken], a->window[a->taken]);
};

}  // namespace

void EventSorter::sort() {
  // It takes advantage of the order that a trace nearly has.
  if (!events_.empty()) boost::sort::flat_stable_sort(events_.begin(), events_.end(), is_earlier);
}

void EventSorter::spill() {
  sort();
  parts_.push_back({spool_.size(), size()});
  spool_.append(events_);
  events_.clear();
}

void EventSorter::finish() {
  if (parts_.empty()) return sort();
  spill();
  events_.shrink_to_fit();
  for (Part& part : parts_) {
    if (refill(part)) heap_.push_back(&part);
  }
  std::ranges::make_heap(heap_, has_later_head);
  std::ranges::pop_heap(heap_, has_later_head);
}

bool EventSorter::refill(Part& part) const {
  constexpr std::uint64_t window_events = 2048;
  part.window.resize(std::min(window_events, part.end - part.unread));
  spool_.read(part.unread, part.window);
  part.unread += part.window.size();
  part.taken = 0;
  return !part.window.empty();
}

/// The earliest part stands behind the heap, and mostly stays the earliest for a long time.
Event EventSorter::merge_next() {
  Part& part = *heap_.back();
  const Event event = part.window[part.taken++];
  if (part.taken == part.window.size() && !refill(part)) {
    heap_.pop_back();
  } else if (has_later_head(&part, heap_.front())) {
    std::ranges::push_heap(heap_, has_later_head);
  } else {
    return event;
  }
  if (!heap_.empty()) std::ranges::pop_heap(heap_, has_later_head);
  return event;
}

}  // namespace caliq::trace_event

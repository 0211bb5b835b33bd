#include "format/trace_event/event_sorter.hpp"

#include <algorithm>
#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>

namespace caliq::trace_event {
namespace {

struct Earlier {
  TieRule rule;

  bool operator()(const Event& a, const Event& b) const {
    if (a.start != b.start) return a.start < b.start;
    if (a.is_slice() != b.is_slice()) return a.is_slice();
    if (!a.is_slice() || rule == TieRule::begin_order) return a.position < b.position;
    if (a.end != b.end) return a.end > b.end;
    if (a.kind != b.kind) return a.kind < b.kind;
    const bool is_reversed = a.kind == Event::Kind::complete && rule == TieRule::children_first;
    return is_reversed ? a.position > b.position : a.position < b.position;
  }
};

auto later_head(TieRule rule) {
  return [rule](const auto* a, const auto* b) {
    return Earlier{rule}(b->window[b->taken], a->window[a->taken]);
  };
}

}  // namespace

void EventSorter::sort(TieRule rule) {
  if (parts_.empty()) rule_ = rule;
  // It takes advantage of the order that a trace nearly has.
  if (!events_.empty())
    boost::sort::flat_stable_sort(events_.begin(), events_.end(), Earlier{rule_});
}

void EventSorter::spill(TieRule rule) {
  sort(rule);
  parts_.push_back({spool_.size(), size()});
  spool_.append(events_);
  events_.clear();
}

void EventSorter::finish(TieRule rule) {
  if (parts_.empty()) return sort(rule);
  spill(rule);
  events_.shrink_to_fit();
  for (Part& part : parts_) {
    if (refill(part)) heap_.push_back(&part);
  }
  std::make_heap(heap_.begin(), heap_.end(), later_head(rule_));
  std::pop_heap(heap_.begin(), heap_.end(), later_head(rule_));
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
  const auto is_later = later_head(rule_);
  Part& part = *heap_.back();
  const Event event = part.window[part.taken++];
  if (part.taken == part.window.size() && !refill(part)) {
    heap_.pop_back();
  } else if (is_later(&part, heap_.front())) {
    std::push_heap(heap_.begin(), heap_.end(), is_later);
  } else {
    return event;
  }
  if (!heap_.empty()) std::pop_heap(heap_.begin(), heap_.end(), is_later);
  return event;
}

}  // namespace caliq::trace_event

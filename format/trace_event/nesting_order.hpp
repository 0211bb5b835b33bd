#pragma once

#include <vector>

#include "format/support/id_table.hpp"
#include "format/trace_event/event_sorter.hpp"

namespace caliq::trace_event {

/// Gives sorted events, with parents before children among the slices that start at one time.
class NestingOrder {
 public:
  /// Of two complete events with the same times, the parent is the later in the file if
  /// `has_children_first`.
  NestingOrder(EventSorter& events, bool has_children_first)
      : events_(events), unread_(events.size()), has_children_first_(has_children_first) {
    advance();
  }

  /// Once for each event. Throws an Error without a location past the limit.
  Event next() {
    if (!tied_.empty()) return take_tied();
    const Event event = ahead_;
    advance();
    if (!is_tied_with(event)) return event;
    gather_ties(event);
    return take_tied();
  }

 private:
  struct Tied {
    Event event;
    std::int64_t reach;  ///< the end that it is sorted by
  };

  void advance() {
    has_ahead_ = unread_ > 0;
    if (!has_ahead_) return;
    ahead_ = events_.next();
    --unread_;
  }

  [[nodiscard]] bool is_tied_with(const Event& event) const {
    return has_ahead_ && ahead_.start == event.start && ahead_.is_slice();
  }

  Event take_tied() {
    const Event event = tied_.back().event;
    tied_.pop_back();
    return event;
  }

  void gather_ties(const Event& first);

  EventSorter& events_;
  std::uint64_t unread_;
  bool has_children_first_;
  bool has_ahead_ = false;
  Event ahead_;
  std::vector<Tied> tied_;  ///< the next one last
  IdTable<std::int64_t> reach_by_track_;
};

}  // namespace caliq::trace_event

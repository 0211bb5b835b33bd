#pragma once

#include <vector>

#include "format/support/spool.hpp"
#include "format/trace_event/event.hpp"

namespace caliq::trace_event {

/// Puts events in order of their start, parents before children. What does not fit in memory is
/// sorted in parts, which wait in a temporary file and are merged.
class EventSorter {
 public:
  explicit EventSorter(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] bool is_full() const { return events_.size() == capacity_; }
  void add(const Event& event) { events_.push_back(event); }

  /// Makes room. The first rule given here or to `finish` holds for all events.
  void spill(TieRule rule);
  void finish(TieRule rule);

  [[nodiscard]] std::uint64_t size() const { return spool_.size() + events_.size(); }
  [[nodiscard]] TieRule rule() const { return rule_; }

  /// After `finish`, `size()` times.
  Event next() { return parts_.empty() ? events_[taken_++] : merge_next(); }

 private:
  struct Part {
    std::uint64_t unread;  ///< where the rest lies in the spool
    std::uint64_t end;
    std::vector<Event> window = {};
    std::size_t taken = 0;
  };

  void sort(TieRule rule);
  bool refill(Part& part) const;
  Event merge_next();

  std::size_t capacity_;
  TieRule rule_ = TieRule::begin_order;
  std::vector<Event> events_;
  std::size_t taken_ = 0;
  Spool<Event> spool_;
  std::vector<Part> parts_;
  std::vector<Part*> heap_;  ///< the parts that have events left
};

}  // namespace caliq::trace_event

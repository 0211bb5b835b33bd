#pragma once

#include <vector>

#include "format/support/spool.hpp"
#include "format/trace_event/event.hpp"

namespace caliq::trace_event {

/// Puts events in order of their start; at one time, slices come first, and else the file's order
/// holds. What does not fit in memory is sorted in parts, which wait in a temporary file and are
/// merged.
class EventSorter {
 public:
  explicit EventSorter(std::size_t capacity) : capacity_(capacity) {}

  void add(const Event& event) {
    if (events_.size() == capacity_) spill();
    events_.push_back(event);
  }

  void finish();

  [[nodiscard]] std::uint64_t size() const { return spool_.size() + events_.size(); }

  /// After `finish`, `size()` times.
  Event next() { return parts_.empty() ? events_[taken_++] : merge_next(); }

 private:
  struct Part {
    std::uint64_t unread;  ///< where the rest lies in the spool
    std::uint64_t end;
    std::vector<Event> window = {};
    std::size_t taken = 0;
  };

  void sort();
  void spill();
  bool refill(Part& part) const;
  Event merge_next();

  std::size_t capacity_;
  std::vector<Event> events_;
  std::size_t taken_ = 0;
  Spool<Event> spool_;
  std::vector<Part> parts_;
  std::vector<Part*> heap_;  ///< the parts that have events left
};

}  // namespace caliq::trace_event

#include "format/trace_event/nesting_order.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <ranges>

#include "format/limits.hpp"
#include "format/support/fill_in.hpp"

namespace caliq::trace_event {

/// The longer slice comes first, but the pairs of a thread keep the order of their begins: an empty
/// one stays before the next that is not.
void NestingOrder::gather_ties(const Event& first) {
  for (tied_.push_back({first, first.end}); is_tied_with(first); advance()) {
    if (tied_.size() == limits::nesting_depth)
      throw Error(fill_in("more than {} events start at one time", limits::nesting_depth));
    tied_.push_back({ahead_, ahead_.end});
  }
  std::ranges::reverse(tied_);
  const auto is_pair = [](const Tied& tied) { return tied.event.kind == Event::Kind::paired; };
  if (std::ranges::all_of(tied_, is_pair)) return;

  for (const Tied& tied : tied_) reach_by_track_[tied.event.track] = first.start;
  for (Tied& tied : tied_) {
    std::int64_t& reach = reach_by_track_[tied.event.track];
    if (is_pair(tied)) tied.reach = reach = std::max(reach, tied.reach);
  }
  std::ranges::sort(std::views::reverse(tied_), [&](const Tied& a, const Tied& b) {
    if (a.reach != b.reach) return a.reach > b.reach;
    if (is_pair(a) != is_pair(b)) return is_pair(a);
    const bool is_reversed = !is_pair(a) && has_children_first_;
    return is_reversed ? a.event.position > b.event.position : a.event.position < b.event.position;
  });
}

}  // namespace caliq::trace_event

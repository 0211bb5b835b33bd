#include "query/output/timeline/visit_tracker.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace caliq {
namespace {

/// By how many nanoseconds a duration may differ from the step between two time stamps.
constexpr std::int64_t rounding = 1000;

}  // namespace

void VisitTracker::add(const Snapshot& snapshot) {
  const bool skips_ahead = !has_gaps_ && snapshot.since > now_ + rounding;
  const bool starts_stretch = now_ < 0 || snapshot.time < now_ || skips_ahead;
  has_durations_ &= snapshot.since >= 0;
  if (starts_stretch) {
    end_stretch();
    now_ = snapshot.since >= 0 ? snapshot.since : snapshot.time;
  } else if (has_gaps_ && snapshot.since > now_) {
    close(0);
    now_ = snapshot.since;
  }

  const auto is_open = [&](std::uint32_t path) {
    const std::size_t depth = paths_[path].depth;
    return depth == 0 || (depth <= open_.size() && open_[depth - 1].path == path);
  };
  std::uint32_t shared = snapshot.path;
  while (!is_open(shared)) shared = paths_[shared].parent;
  close(paths_[shared].depth);
  open_.resize(paths_[snapshot.path].depth);
  for (std::uint32_t path = snapshot.path; path != shared; path = paths_[path].parent)
    open_[paths_[path].depth - 1] = {path, now_, now_, starts_stretch};
  now_ = snapshot.time;
}

void VisitTracker::add(const Mark& mark) {
  pair_up(mark);
  if (!mark.begins && !mark.is_outside_path && !open_.empty() &&
      paths_[open_.back().path].name == mark.name)
    close(open_.size() - 1);
}

void VisitTracker::close(std::size_t depth, bool may_end_later) {
  for (; open_.size() > depth; open_.pop_back()) {
    const Visit& visit = open_.back();
    if (visit.may_start_earlier || may_end_later) {
      fragments_.push_back({visit.path, visit.start, now_, visit.may_start_earlier, may_end_later});
    } else {
      spans.push_back({paths_[visit.path].name, visit.start, now_});
    }
  }
}

void VisitTracker::end_stretch() {
  close(0, true);
  unpaired_.insert(unpaired_.end(), begins_.begin(), begins_.end());
  begins_.clear();
}

void VisitTracker::pair_up(const Mark& mark) {
  if (mark.begins) return begins_.push_back(mark);
  constexpr std::size_t most_unended = 64;
  const auto outermost = begins_.rbegin() + std::min(begins_.size(), most_unended);
  const auto begin = std::find_if(begins_.rbegin(), outermost, [&](const Mark& other) {
    return other.name == mark.name && other.attribute == mark.attribute;
  });
  if (begin == outermost) return unpaired_.push_back(mark);
  if (mark.is_outside_path) spans.push_back({mark.attribute, begin->time, mark.time, true});
  begins_.erase(std::next(begin).base());
}

/// Children come out before their parents, as they do from `close`.
void VisitTracker::join_fragments() {
  const auto key = [&](const Visit& visit) {
    return std::tuple(~paths_[visit.path].depth, visit.path, visit.start, visit.end);
  };
  std::ranges::sort(fragments_, [&](const Visit& a, const Visit& b) { return key(a) < key(b); });
  const Visit* last = nullptr;
  for (const Visit& visit : fragments_) {
    if (last != nullptr && last->path == visit.path && last->may_end_later &&
        visit.may_start_earlier && (!has_durations_ || visit.start <= last->end + rounding)) {
      spans.back().end = std::max(spans.back().end, visit.end);
    } else {
      spans.push_back({paths_[visit.path].name, visit.start, visit.end});
    }
    last = &visit;
  }
}

std::vector<VisitTracker::Mark> VisitTracker::finish() {
  end_stretch();
  join_fragments();
  std::vector<Mark> marks = std::exchange(unpaired_, {});
  std::ranges::sort(marks, [](const Mark& a, const Mark& b) {
    return std::tuple(a.time, !a.begins, a.name, a.attribute) <
           std::tuple(b.time, !b.begins, b.name, b.attribute);
  });
  for (const Mark& mark : marks) pair_up(mark);
  return unpaired_;
}

}  // namespace caliq

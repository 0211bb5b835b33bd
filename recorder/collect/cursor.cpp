#include "recorder/collect/cursor.hpp"

namespace caliq::recorder {

Cursor::Cursor(const TrackOwner& owner, const Collector& collector, const Filter& filter,
               Contexts::Roles roles)
    : contexts_(std::move(roles)),
      verdicts_(filter, owner.thread_id == 0),
      thread_id_(owner.thread_id),
      meters_(meters_in(owner.meters & collector.meters)) {}

void Cursor::resume(const Path& path, const HeldValues& values, Nanoseconds now) {
  path_ = &path;
  taken_ = now_ = std::max(now_, now);
  entered_.assign(path.depth + 1, now_);
  values_ = values;
  values_.restart_at(now_);
  contexts_.update(values_, 0);
  readings_ = {};
}

std::size_t Cursor::close(const TimeScale& scale) {
  std::vector<Event> ends;
  auto held = values_.items().rbegin();
  for (const Path* path = path_; path != nullptr; path = path->parent) {
    for (; held != values_.items().rend() && held->depth >= path->depth; ++held) {
      if (held->is_begun) ends.push_back(Event::of(Op::end, held->key, scale.tick()));
    }
    if (path->depth > 0) ends.push_back(Event::of(Op::leave, path, scale.tick()));
  }
  replay(ends, scale);
  return ends.size();
}

}  // namespace caliq::recorder

#include "recorder/collect/cursor.hpp"

#include "format/support/hash.hpp"

namespace caliq::recorder {

void Contexts::update(const HeldValues& values, std::size_t first) {
  while (current_->size > first) current_ = current_->parent;
  while (current_->size < values.items().size()) current_ = child(values);
}

const Context* Contexts::child(const HeldValues& values) {
  const Held& held = values.items()[current_->size];
  const Key& key = *held.key;
  if (key.id >= is_node_by_key_.size()) is_node_by_key_.resize(key.id + 1, -1);
  if (is_node_by_key_[key.id] < 0) is_node_by_key_[key.id] = is_node_(key) ? 1 : 0;
  const bool is_node = is_node_by_key_[key.id] != 0;
  const Cell cell = is_node ? held.value.cell : 0;
  const auto matches = [&](const Context* known) {
    return known->parent == current_ && known->key == &key && known->cell == cell;
  };
  if (current_->last_child != nullptr && matches(current_->last_child)) return current_->last_child;
  return current_->last_child =
             index_.intern(mix(mix(cell + key.id, hash_seed), current_), matches, [&] {
               Context context{current_,          &key, cell, current_->node, current_->columns,
                               current_->size + 1};
               if (is_node) {
                 context.node =
                     registry().catalog.edit().node(context.node, *key.attribute, held.value);
               } else {
                 std::erase_if(context.columns, [&](std::uint32_t index) {
                   return values.items()[index].key == &key;
                 });
                 context.columns.push_back(current_->size);
               }
               return &all_.emplace_back(std::move(context));
             });
}

Cursor::Cursor(const TrackOwner& owner, const Collector& collector, const Filter& filter,
               std::function<bool(const Key&)> is_node)
    : contexts_(std::move(is_node)),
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

#include "recorder/core/thread.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cstring>

#include "format/support/hash.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/program_image.hpp"
#include "recorder/core/roster.hpp"

namespace caliq::recorder {
namespace {

/// How long an event may wait in the log: half a second at 1 GHz, the slowest that ticks go.
constexpr Tick longest_wait = Tick{1} << 29;

bool is_recording() {
  return recording.load(std::memory_order_relaxed) != Recording::off;
}

bool matches(const Path& path, const Key& key, const char* name) {
  return path.key == &key && (name == nullptr || std::strcmp(path.name, name) == 0);
}

std::string describe(const Key& key, const char* name) {
  return name != nullptr ? key.name + " \"" + name + '"' : key.name;
}

}  // namespace

void report_repair(const char* where, const std::string& what) {
  registry().count("caliq.repaired", 1);
  say_of_annotation((where != nullptr ? std::string(where) + ": " : "") + what);
}

Thread::Thread(std::uint32_t id) : paths(id != 0), id_(id) {
  top_.store(paths.root(nullptr));
}

void Thread::move_slowly(Op op, const Path* path, Tick now) noexcept {
  guarded([&] { move(op, path, now); });
}

void Thread::move(Op op, const Path* path, Tick now) {
  if (is_recording()) {
    if (now == 0) now = ticks();
    synchronise();
    if (op == Op::enter && path->follows_main) {
      followed_at_ = now;
      path = follow_main(path);
    }
    record(Event::of(op, path, now));
  }
  top_.store(op == Op::enter ? path : path->parent, std::memory_order_release);
}

/// The same region, under the main thread's path. Where the main thread works alongside, as in
/// OpenMP, it may be in one of this worker's regions itself; the path then stops short of that.
const Path* Thread::follow_main(const Path* path) {
  const Value name = path->node->value;
  const Path* main = roster().main_path();
  const bool is_new = outermost_.insert(name.cell).second;
  if (std::exchange(followed_, main) == main && !is_new) return path;
  const Node* anchor = main != nullptr ? main->node : nullptr;
  for (const Node* node = anchor; node != nullptr; node = node->parent) {
    if (outermost_.contains(node->value.cell)) anchor = node->parent;
  }
  return anchor == path->parent->node ? path : paths.child(paths.root(anchor), *path->key, name);
}

void Thread::note_slowly(Event event, std::span<const Event> entries) noexcept {
  guarded([&] {
    synchronise();
    record(event, entries);
  });
}

void Thread::record(Event event, Value value) {
  const Event entry = Event::holding(value);
  if (!log.try_append(event, entry)) record(event, {&entry, 1});
}

void Thread::record(Event event, std::span<const Event> more) {
  if (!log.is_allocated() || (more.empty() && log.try_append(event))) return;
  const Uninterrupted uninterrupted;
  pending_.clear();
  meters.read(pending_);
  pending_.push_back(event);
  pending_.insert(pending_.end(), more.begin(), more.end());
  log.append(pending_);
  const bool is_overdue = event.tick >= empty_by_;
  if (is_overdue || log.is_full()) empty_log();
  if (is_overdue) roster().replay_idle_logs();
}

void Thread::empty_log() {
  {
    const std::lock_guard lock(log.mutex);
    log.replay_and_empty();
  }
  empty_by_ = ticks() + longest_wait;
  log.set_deadline(meters.empty() && log.is_allocated() ? empty_by_ : 0);
  // The roster raises its epoch and then clears the deadline, so a call is never overwritten.
  if (roster().epoch() != epoch_) log.set_deadline(0);
}

void Thread::synchronise() {
  if (roster().epoch() != epoch_) roster().synchronise(*this);
}

void Thread::adopt(std::span<Collector* const> collectors, const HeldValues& process_wide) {
  epoch_ = roster().epoch();
  const std::lock_guard lock(log.mutex);
  const bool has_new = std::ranges::any_of(collectors, [&](Collector* collector) {
    const EventLog::Attachment* attachment = log.find(*collector);
    return attachment == nullptr || !attachment->is_live;
  });
  const auto append_pending = [&] {
    if (log.is_allocated()) log.append(pending_);
    if (log.is_full()) log.replay_and_empty();
    pending_.clear();
  };

  pending_.clear();
  for (const Key* key : roster().process_wide_keys()) {
    const Held* shared = process_wide.innermost(*key);
    const Held* own = values_.innermost(*key);
    const Value value = shared != nullptr ? shared->value : Value();
    if (value == (own != nullptr ? own->value : Value())) continue;
    values_.apply(Op::share, *key, value, top()->depth);
    pending_ = {Event::of(Op::share, key, 0), Event::holding(value)};
    append_pending();
  }

  if (has_new) {
    // What the meters have counted so far belongs to the tracks that were there before.
    meters.read(pending_);
    append_pending();
    log.replay_and_empty();
    MeterMask wanted = 0;
    for (const Collector* collector : collectors) wanted |= collector->meters;
    const MeterMask working = meters.select(wanted);
    const TimeScale scale;
    for (Collector* collector : collectors) {
      EventLog::Attachment& attachment = log.attach(*collector, {id_, working});
      if (std::exchange(attachment.is_live, true)) continue;
      const std::int64_t start = scale.time_of(std::max(collector->active_since, born_));
      attachment.track->resume(*top(), values_, std::max<std::int64_t>(start, 0));
    }
    empty_by_ = scale.tick() + longest_wait;
  }
  log.set_deadline(meters.empty() && log.is_allocated() ? empty_by_ : 0);
}

void Thread::restart() {
  log.discard();
  log.set_deadline(0);
  born_ = ticks();
  epoch_ = 0;
}

void Thread::change(Op op, const Key& key, Value value) {
  synchronise();
  if (!values_.has_room_for(key))
    throw Error("a value is ignored, since a thread can hold those of at most 2,048 attributes");
  if (is_recording()) {
    const Event event = Event::of(op, &key, ticks());
    op != Op::end ? record(event, value) : record(event);
  }
  values_.apply(op, key, value, top()->depth);
  if (op != Op::share && key.is_process_wide()) {
    const Held* held = values_.innermost(key);
    roster().share(key, held != nullptr ? held->value : Value());
  }
}

void Thread::put(Op op, const Key& key, Value value) {
  if (key.is(property::global)) return registry().set_global(key.name, value);
  if (!key.is(property::nested)) return change(op, key, value);
  if (op == Op::set && top()->key == &key) move(Op::leave, top(), 0);
  move(Op::enter, paths.child(top(), key, value), 0);
}

void Thread::end(const Key& key, const char* name, const char* where) {
  if (key.is(property::global)) return;
  if (key.is(property::nested))
    return matches(*top(), key, name) ? move(Op::leave, top(), 0) : repair(key, name, where);
  synchronise();
  if (values_.innermost(key) != nullptr) return change(Op::end, key, {});
  report_repair(where, "the end of " + key.name + " is ignored, since it has no value");
}

void Thread::repair(const Key& key, const char* name, const char* where) {
  const auto is_it = [&](const Path* path) { return matches(*path, key, name); };
  const Path* open = top();
  while (open->depth > 0 && !is_it(open)) open = open->parent;

  // One mistake gets one message: a region that a repair has closed may still be ended.
  const auto late = std::ranges::find_if(closed_early_, [&](const Path* path) {
    return is_it(path) && (open->depth == 0 || path->depth > open->depth);
  });
  if (late != closed_early_.end()) return void(closed_early_.erase(late));

  const std::string start = "the end of " + describe(key, name);
  if (top()->depth == 0)
    return report_repair(where, start + " is ignored, since no region is open");
  const std::string found =
      start + " came while " + describe(*top()->key, top()->name) + " was open";
  if (open->depth == 0 && top()->key != &key)
    return report_repair(where, found + "; it is ignored");
  report_repair(where, found + (open->depth > 0 ? "; both end here" : "; that ends here"));

  // An end of an outer region follows a forgotten one; any other is taken for a misspelling.
  constexpr std::size_t remembered = 16;
  const Path* target = (open->depth > 0 ? open : top())->parent;
  for (const Path* path = top(); path != target; path = path->parent) {
    if (path != open) closed_early_.push_back(path);
    if (closed_early_.size() > remembered) closed_early_.erase(closed_early_.begin());
    move(Op::leave, path, 0);
  }
}

Value Thread::get(const Key& key) {
  if (key.is(property::global)) return registry().global(key.name);
  for (const Path* path = top(); key.is(property::nested) && path->depth > 0; path = path->parent) {
    if (path->key == &key) return path->node->value;
  }
  const Held* held = values_.innermost(key);
  return held != nullptr ? held->value : Value();
}

void Thread::mark(std::uint64_t snapshot, std::span<const std::pair<const Key*, Value>> extras) {
  if (!is_recording()) return;
  if (snapshot != no_channel) synchronise();
  // Only the log sees them come and go, and none of that takes time.
  for (const auto& [key, value] : extras) record(Event::of(Op::share, key, 0), value);
  record(Event::numbered(Op::mark, snapshot, ticks()));
  for (auto extra = extras.rbegin(); extra != extras.rend(); ++extra) {
    const Held* held = values_.innermost(*extra->first);
    record(Event::of(Op::share, extra->first, 0), held != nullptr ? held->value : Value());
  }
}

Value Thread::intern(std::string_view text) {
  return {Type::string, texts_.intern(
                            hash_bytes(text), [&](Cell known) { return text_of(known) == text; },
                            [&] { return registry().text(text).cell; })};
}

const Key& Thread::iterations_of(const char* loop) {
  const Key*& key = iteration_keys_[intern(loop).cell];
  if (key == nullptr) key = &registry().iterations_of(loop);
  if (is_literal(loop)) recent_loops_[slot_of_loop(loop)] = {loop, key};
  return *key;
}

}  // namespace caliq::recorder

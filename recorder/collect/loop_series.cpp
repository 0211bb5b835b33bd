#include "recorder/collect/loop_series.hpp"

#include <caliper/cali_annotations.h>

#include <algorithm>

#include "query/exec/state_stream.hpp"
#include "recorder/collect/cursor.hpp"
#include "recorder/collect/profile_rows.hpp"

namespace caliq::recorder {

class LoopSeries::ThreadLoops final : public Cursor {
 public:
  ThreadLoops(LoopSeries& series, const TrackOwner& owner)
      : Cursor(owner, series, series.filter_, [](const Key&) { return Contexts::Role::unused; }),
        series_(series) {}

  void resume(const Path& path, const HeldValues& values, Nanoseconds now) override {
    end_stretch();
    Cursor::resume(path, values, now);
    loop_ = nullptr;
    for (const Path* outer = &path; outer->depth > 0; outer = outer->parent) {
      if (is_target(*outer)) start_loop(*outer);
    }
  }

  void replay(std::span<const Event> events, const TimeScale& scale) override {
    follow(events, scale, *this);
  }

  void on_enter(const Path& path) {
    if (loop_ == nullptr && is_target(path)) start_loop(path);
  }

  void on_leave(const Path& path) {
    if (&path != loop_) return;
    end_stretch();
    loop_ = nullptr;
  }

  void on_change(Op op, const Key& key, Value /*value*/, const Held* old) {
    if (loop_ == nullptr || op != Op::end || old == nullptr || !is_of_loop(key)) return;
    if (stretch_.iterations++ == 0) stretch_.first = static_cast<std::int64_t>(old->value.cell);
    measure();
    const LoopSampling& sampling = series_.sampling_;
    if (stretch_.iterations == sampling.iteration_interval ||
        (sampling.time_interval > 0 && stretch_.time >= sampling.time_interval)) {
      end_stretch();
    }
  }

  void on_mark(std::uint64_t /*snapshot*/) {}
  void on_message(const Message& /*message*/) {}
  void contribute(bool /*is_ending*/) override { end_stretch(); }

 private:
  [[nodiscard]] bool is_target(const Path& path) const {
    const std::vector<std::string>& targets = series_.sampling_.targets;
    return path.key_id == CALIQ_LOOP && !verdicts_.is_shut() &&
           (targets.empty() || std::ranges::contains(targets, path.name));
  }

  /// Not of a loop inside it.
  [[nodiscard]] bool is_of_loop(const Key& key) const {
    const Path* path = path_;
    while (path != loop_ && path->key_id != CALIQ_LOOP) path = path->parent;
    return key.is_iteration && path == loop_;
  }

  void start_loop(const Path& path) {
    measure();
    loop_ = &path;
    stretch_ = {};
  }

  void measure() {
    stretch_.time += take_time();
    for (const unsigned meter : meters_)
      add_reading(meter, entry_for(stretch_.meters, meter), take_reading(meter));
  }

  /// A stretch ends with an iteration, so none is empty.
  void end_stretch() {
    if (stretch_.iterations == 0) return;
    stretch_.loop = loop_->node->value;
    const std::lock_guard lock(series_.mutex_);
    series_.stretches_.push_back(std::exchange(stretch_, {}));
  }

  LoopSeries& series_;
  const Path* loop_ = nullptr;
  Stretch stretch_;
};

std::unique_ptr<Track> LoopSeries::make_track(const TrackOwner& owner) {
  return std::make_unique<ThreadLoops>(*this, owner);
}

void LoopSeries::clear() {
  const std::lock_guard lock(mutex_);
  cleared_ = std::exchange(stretches_, {});
  has_result_ = true;
}

std::vector<std::int64_t> LoopSeries::blocks_of(std::span<const Stretch> stretches) const {
  std::map<Cell, Spread<std::int64_t>> starts;
  for (const Stretch& stretch : stretches) {
    starts[stretch.loop.cell].add(
        {1, 0, stretch.first, stretch.first + static_cast<std::int64_t>(stretch.iterations)});
  }
  std::vector<std::int64_t> blocks;
  const auto most = static_cast<std::int64_t>(sampling_.most_blocks);
  for (const Stretch& stretch : stretches) {
    const Spread<std::int64_t>& range = starts[stretch.loop.cell];
    const bool is_merged = most > 0 && range.count > sampling_.most_blocks;
    const std::int64_t size = is_merged ? (range.max - range.min + most - 1) / most : 1;
    blocks.push_back(stretch.first - (stretch.first - range.min) % size);
  }
  return blocks;
}

/// Each rank ends its stretches by its own clock. So a stretch joins the block that rank 0 was in
/// at its middle iteration.
void LoopSeries::align_blocks(Peers& peers, std::span<const Stretch> stretches,
                              std::span<std::int64_t> blocks) {
  StringOutput own;
  StateWriter out(own);
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    if (i == 0 || blocks[i] != blocks[i - 1] || stretches[i].loop != stretches[i - 1].loop)
      out(true, stretches[i].loop, Value::of(stretches[i].first), Value::of(blocks[i]));
  }
  out(false);
  out.flush();
  const std::string leaders = peers.broadcast(std::move(own.text));
  if (peers.rank == 0) return;

  std::map<std::pair<Cell, std::int64_t>, std::int64_t> by_start;
  for (StateReader in(source_of(leaders), registry().catalog); in.next<bool>();) {
    Value loop;
    Value first;
    Value block;
    in(loop, first, block);
    by_start[{loop.cell, static_cast<std::int64_t>(first.cell)}] =
        static_cast<std::int64_t>(block.cell);
  }
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const Stretch& stretch = stretches[i];
    auto found = by_start.upper_bound(
        {stretch.loop.cell, stretch.first + static_cast<std::int64_t>(stretch.iterations / 2)});
    if (found != by_start.begin() && (--found)->first.first == stretch.loop.cell)
      blocks[i] = found->second;
  }
}

Table LoopSeries::table(Peers* peers) {
  const std::lock_guard lock(mutex_);
  const std::vector<Stretch>& stretches = has_result_ ? cleared_ : stretches_;
  std::vector<std::int64_t> blocks = blocks_of(stretches);
  if (peers != nullptr) align_blocks(*peers, stretches, blocks);

  Table table;
  RecordBuilder record(table);
  const Attribute& loop = *Registry::find(CALIQ_LOOP)->attribute;
  for (const Stretch& stretch : stretches) {
    record.put_rank();
    record.put("block", Value::of(blocks[table.records.size()]), 0);
    record.put("loop.start_iteration", Value::of(stretch.first), 0);
    record.put("loop.iterations", Value::of(stretch.iterations));
    record.put("time.duration.ns", Value::of(stretch.time));
    for (const auto& [meter, total] : stretch.meters)
      record.put(meter_name(meter), Value::of(total));
    const Node* name = registry().catalog.edit().node(nullptr, loop, stretch.loop);
    record.finish({name});
  }
  return table;
}

}  // namespace caliq::recorder

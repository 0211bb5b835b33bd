#include "recorder/collect/profile.hpp"

#include <caliper/cali_annotations.h>

#include <algorithm>
#include <map>

#include "recorder/collect/cursor.hpp"
#include "recorder/collect/event_attribute.hpp"

namespace caliq::recorder {
namespace {

constexpr std::string_view thread_id_name = "cali.thread_id";

/// As a whole word.
bool mentions(std::string_view text, std::string_view name) {
  constexpr std::string_view borders = " \t\n,()=<>!\":%]";
  const auto is_border = [&](std::size_t at) {
    return at >= text.size() || borders.contains(text[at]);
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    if (is_border(at - 1) && is_border(at + name.size())) return true;
  }
  return false;
}

}  // namespace

class Profile::ThreadProfile final : public Cursor {
 public:
  ThreadProfile(Profile& profile, const TrackOwner& owner)
      : Cursor(owner, profile, profile.filter_,
               [&profile](const Key& key) { return profile.role_of(key); }),
        profile_(profile) {}

  [[gnu::flatten]] void replay(std::span<const Event> events, const TimeScale& scale) override {
    follow(events, scale, *this);
  }

  void on_enter(const Path& path) {
    charge(true, [&] { return record_of(Op::begin, path); });
  }

  void on_leave(const Path& path) {
    Place& place = charge(true, [&] { return record_of(Op::end, path); });
    // The iterations of a loop are its visits.
    if (place.is_measured && std::exchange(place.iterations, 0) == 0)
      place.row->visits.add(time_inside());
  }

  void on_change(Op op, const Key& key, Value value, const Held* old) {
    if (!key.makes_events() && key.is(property::aggregatable)) return;
    Place& place = charge(key.makes_events(), [&] { return record_of(op, key, value, old); });
    if (old == nullptr || !verdicts_.passes(key, old->value, *path_)) return;
    const Nanoseconds time = now_ - old->since;
    if (key.is_iteration && op == Op::end && place.is_measured && path_->key_id == loop_key_id) {
      place.row->visits.add(time);
      place.row->iterations.add(time);
      place.row->most_iterations = std::max(place.row->most_iterations, ++place.iterations);
    } else if (contexts_.current()->node != nullptr &&
               contexts_.current()->node->attribute == key.attribute) {
      place.row->visits.add(time);
    }
  }

  void on_mark(std::uint64_t snapshot) { charge(asks(snapshot, profile_.snapshot_)); }

  void on_message(const Message& message) {
    std::optional<bool>& splits = splits_by_layout_[message.layout()];
    if (splits == false) [[likely]]
      return charge(true).row->messages.add(message);
    splits = charge_apart(message);
  }

  void contribute(bool is_ending) override {
    Rows& target = is_ending ? profile_.ended_ : profile_.result_;
    const bool is_apart = mentions(profile_.queries_, thread_id_name);
    for (auto& [where, row] : rolled_up()) {
      const auto [path, values] = where;
      row.most_inclusive = row.inclusive;
      row.threads = 1;
      target[{path->own_node(), is_apart ? with_thread_id(values) : values}].add(row);
    }
    if (thread_id_ != 0 && !rows_.empty()) profile_.has_workers_ = true;
  }

  void clear() override {
    rows_.clear();
    places_ = {};
  }

 private:
  static constexpr std::uint32_t loop_key_id = CALIQ_LOOP;

  using Where = std::pair<const Path*, const Node*>;

  /// What follows from a path, for as long as the context stays.
  struct Place {
    const Context* context = nullptr;
    Row* row = nullptr;  ///< its own, or that of the nearest region around it that is measured
    bool is_measured = false;
    bool has_more = false;  ///< meters, metrics or triggers
    std::uint64_t iterations = 0;
  };

  /// What a trace would have for an event.
  struct EventRecord {
    Trigger trigger = {};
    std::optional<Nanoseconds> ended = {};  ///< the time of what it ends
  };

  /// Gives the time since the last event to the current path.
  [[gnu::always_inline]] Place& charge(bool samples_metrics, const auto& record) {
    Place& place = places_[path_->id];
    if (place.context != contexts_.current()) [[unlikely]]
      locate(place);
    const Nanoseconds time = take_time();
    place.row->stretches.add(time);
    if (place.has_more) [[unlikely]] {
      charge_more(*place.row, samples_metrics);
      if (profile_.splits_by_event_) charge_event(*place.row, record(), time);
    }
    return place;
  }

  /// For a mark or a message.
  [[gnu::always_inline]] Place& charge(bool is_recorded) {
    return charge(is_recorded,
                  [&] { return is_recorded ? std::optional(EventRecord()) : std::nullopt; });
  }

  [[gnu::noinline]] std::optional<EventRecord> record_of(Op op, const Path& path) {
    if (!verdicts_.passes(path)) return {};
    return EventRecord{{op, path.key, path.node->value.cell},
                       op == Op::end ? std::optional(time_inside()) : std::nullopt};
  }

  [[gnu::noinline]] std::optional<EventRecord> record_of(Op op, const Key& key, Value value,
                                                         const Held* old) {
    if (op == Op::end) value = old != nullptr ? old->value : Value();
    if (!value || !verdicts_.passes(key, value, *path_)) return {};
    const bool splits = contexts_.role_of(key) == Contexts::Role::node;
    const bool ends = old != nullptr && (splits || op == Op::end);
    return EventRecord{splits ? Trigger{op, &key, value.cell} : Trigger(),
                       ends ? std::optional(now_ - old->since) : std::nullopt};
  }

  /// The time stays with `row`. The event counts on its own path, though that is not measured.
  [[gnu::noinline]] void charge_event(Row& row, const std::optional<EventRecord>& record,
                                      Nanoseconds time) {
    if (verdicts_.is_shut()) return;
    Row* own = record ? &rows_[{path_, contexts_.current()->node}] : nullptr;
    if (own != &row && &row != &unwanted_)
      row.by_trigger[{}].add({.stretches = {.sum = time}, .first_seen = now_});
    if (own == nullptr) return;
    own->first_seen = std::min(own->first_seen, now_);
    TriggeredStretches& part = own->by_trigger[record->trigger];
    part.first_seen = std::min(part.first_seen, now_);
    part.stretches.add(own == &row ? time : 0);
    if (record->ended) part.visits.add(*record->ended);
  }

  /// Holds those of its values that rows are split by, for a moment. Says whether there were any.
  [[gnu::noinline]] bool charge_apart(const Message& message) {
    const std::size_t count = values_.items().size();
    message.for_each_value([&](const Key& key, Value value) {
      if (contexts_.role_of(key) == Contexts::Role::node) values_.apply(Op::begin, key, value, 0);
    });
    const bool splits = values_.items().size() > count;
    contexts_.update(values_, count);
    charge(true).row->messages.add(message);
    while (values_.items().size() > count)
      values_.apply(Op::end, *values_.items().back().key, {}, 0);
    contexts_.update(values_, count);
    return splits;
  }

  [[gnu::noinline]] void charge_more(Row& row, bool samples_metrics) {
    for (const unsigned meter : meters_) entry_for(row.meters, meter).add(take_reading(meter));
    if (!samples_metrics) return;
    for (const std::uint32_t index : contexts_.current()->columns) {
      const auto& [key, value, is_begun, depth, since] = values_.items()[index];
      entry_for(row.metrics, key)
          .add(value.type == Type::real ? static_cast<long double>(value.real())
                                        : static_cast<long double>(value.integer()));
    }
  }

  [[gnu::noinline]] void locate(Place& place) {
    const Context* context = contexts_.current();
    place.has_more = !meters_.empty() || !context->columns.empty() || profile_.splits_by_event_;
    const Context* before = std::exchange(place.context, context);
    if (before != nullptr && before->node == context->node) return;

    const Path* measured = path_;
    while (measured->depth > 0 && !verdicts_.passes(*measured)) measured = measured->parent;
    place.is_measured = measured == path_ && path_->depth > 0;
    // A worker between its regions is idle, or at least at nothing that has a name.
    const bool is_idle = measured->depth == 0 && thread_id_ != 0 && context->node == nullptr;
    place.row = is_idle || verdicts_.is_shut() ? &unwanted_ : &rows_[{measured, context->node}];
    place.row->first_seen = std::min(place.row->first_seen, stretch_start());
  }

  /// The rows with their inclusive times, and rows for the regions around them.
  [[nodiscard]] std::map<Where, Row> rolled_up() const {
    std::map<Where, Row> rows = rows_;
    std::vector<std::vector<Where>> by_depth;
    for (const auto& [where, row] : rows) {
      by_depth.resize(std::max<std::size_t>(by_depth.size(), where.first->depth + 1));
      by_depth[where.first->depth].push_back(where);
    }
    for (std::size_t depth = by_depth.size(); depth-- > 0;) {
      for (const Where& where : by_depth[depth]) {
        Row& row = rows[where];
        row.inclusive += row.stretches.sum;
        if (depth <= 1) continue;
        const auto [parent, is_new] = rows.try_emplace({where.first->parent, where.second});
        if (is_new) by_depth[depth - 1].push_back(parent->first);
        parent->second.inclusive += row.inclusive;
        parent->second.first_seen = std::min(parent->second.first_seen, row.first_seen);
      }
    }
    return rows;
  }

  const Node* with_thread_id(const Node* values) const {
    Catalog::Editor editor = registry().catalog.edit();
    return editor.node(values,
                       editor.attribute({thread_id_name, Type::uint64, property::skip_events}),
                       Value::of(std::uint64_t{thread_id_}));
  }

  Profile& profile_;
  IdTable<Place> places_;
  std::map<Where, Row> rows_;
  Row unwanted_;
  IdTable<std::optional<bool>> splits_by_layout_;  ///< of a message
};

Profile::Profile(const Filter& filter, std::uint64_t snapshot, std::string queries, Keeps keeps)
    : filter_(filter),
      snapshot_(snapshot),
      queries_(std::move(queries)),
      keeps_all_(keeps != Keeps::mentioned),
      splits_by_event_(keeps == Keeps::context_and_events ||
                       std::ranges::any_of(event_ops, [&](Op op) {
                         return queries_.contains(event_name(op, ""));
                       })) {}

std::unique_ptr<Track> Profile::make_track(const TrackOwner& owner) {
  return std::make_unique<ThreadProfile>(*this, owner);
}

Contexts::Role Profile::role_of(const Key& key) const {
  using Role = Contexts::Role;
  if (key.is(property::aggregatable) && is_number(key.type())) return Role::column;
  // Every row gets the rank, those from before MPI_Init too.
  if (key.name == mpi_rank_name && world.phase != World::Phase::absent) return Role::unused;
  const auto is_mentioned = [&](Op op) { return mentions(queries_, event_name(op, key.name)); };
  return mentions(queries_, key.name) || std::ranges::any_of(event_ops, is_mentioned) ||
                 (keeps_all_ && !key.is(property::as_value))
             ? Role::node
             : Role::unused;
}

}  // namespace caliq::recorder

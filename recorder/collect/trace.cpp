#include "recorder/collect/trace.hpp"

#include "format/support/hash.hpp"
#include "recorder/collect/cursor.hpp"
#include "recorder/collect/event_attribute.hpp"

namespace caliq::recorder {
namespace {

/// Numbers go into columns: as nodes, a counter would make the catalog grow with the trace.
bool is_node(const Key& key) {
  return is_text(key.type()) || key.type() == Type::boolean || key.type() == Type::type;
}

Contexts::Role role_in_trace(const Key& key) {
  return is_node(key) ? Contexts::Role::node : Contexts::Role::column;
}

}  // namespace

class Trace::ThreadTrace final : public Cursor {
 public:
  ThreadTrace(Trace& trace, const TrackOwner& owner)
      : Cursor(owner, trace, trace.filter_, role_in_trace),
        columns_(trace.columns_),
        snapshot_(trace.snapshot_),
        writer_(trace.file_) {}

  void replay(std::span<const Event> events, const TimeScale& scale) override {
    make_records(events, scale);
    writer_.flush();
  }

  void on_enter(const Path& path) {
    if (const Shape* shape = shape_for(Op::begin, path, 0)) finish(start(*shape));
  }

  void on_leave(const Path& path) {
    const Shape* shape = shape_for(Op::end, path, 1);
    if (shape == nullptr) return;
    Cell* cell = start(*shape);
    *cell++ = 1;
    finish(put_inclusive(cell, time_inside()));
  }

  void on_change(Op op, const Key& key, Value value, const Held* old) {
    if (op == Op::end && old == nullptr) return;
    if (op == Op::end) value = old->value;
    if (!verdicts_.passes(key, value, *path_)) return;
    const bool is_column = columns_.events && !is_node(key);
    Cell* cell = start(shape_of({op, &key, is_node(key) ? value : Value(), old != nullptr}));
    if (is_column) *cell++ = value.cell;
    if (op == Op::end) *cell++ = 1;
    finish(old != nullptr ? put_inclusive(cell, now_ - old->since) : cell);
  }

  void on_mark(std::uint64_t snapshot) {
    if (asks(snapshot, snapshot_) && !verdicts_.is_shut())
      finish(start(shape_of({Op::mark, nullptr, {}, false})));
  }

  void on_message(const Message& message) {
    const Value layout = Value::of(std::uint64_t{message.layout()});
    Cell* cell = start(shape_of({Op::mark, nullptr, layout, false}, &message));
    message.for_each_value([&](const Key& /*key*/, Value value) { *cell++ = value.cell; });
    finish(cell);
  }

 private:
  /// What a record is about. Without a value, that is in a column. A message has its layout.
  struct Subject {
    Op op;
    const Key* key;
    Value value;
    bool ends_something;

    bool operator==(const Subject&) const = default;
  };

  struct Known {
    const Node* path;
    const Context* context;
    Subject subject;
    const Shape* shape;
  };

  struct Place {
    const Context* context = nullptr;
    const Shape* shape = nullptr;  ///< null if the region is not measured
  };

  [[gnu::flatten]] void make_records(std::span<const Event> events, const TimeScale& scale) {
    follow(events, scale, *this);
  }

  const Shape* shape_for(Op op, const Path& path, unsigned side) {
    Place& place = places_[2 * std::size_t{path.id} + side];
    if (place.context != contexts_.current()) [[unlikely]] {
      const Subject subject{op, path.key, path.node->value, op == Op::end};
      place = {contexts_.current(), verdicts_.passes(path) ? &shape_of(subject) : nullptr};
    }
    return place.shape;
  }

  const Shape& shape_of(const Subject& subject, const Message* message = nullptr) {
    const Known*& last = last_known_[2 * std::size_t{path_->id} + (subject.ends_something ? 1 : 0)];
    if (last == nullptr || last->context != contexts_.current() || last->subject != subject)
        [[unlikely]]
      last = find_shape(subject, message);
    return *last->shape;
  }

  [[gnu::noinline]] const Known* find_shape(const Subject& subject, const Message* message) {
    const Node* path = path_->own_node();
    const Context* context = contexts_.current();
    const std::uint64_t salt = subject.value.cell + static_cast<std::uint64_t>(subject.op);
    const auto matches = [&](const Known* known) {
      return known->path == path && known->context == context && known->subject == subject;
    };
    const auto make = [&] {
      return arena_.make(Known{path, context, subject, &make_shape(subject, message)});
    };
    return shapes_.intern(mix(mix(mix(hash_seed + salt, subject.key), path), context), matches,
                          make);
  }

  /// `start`, the callers and `finish` write the cells in this order.
  const Shape& make_shape(const Subject& subject, const Message* message) {
    std::vector<const Node*> refs{path_->own_node(), contexts_.current()->node};
    std::vector<const Attribute*> columns{&metric("cali.thread_id", Type::uint64)};
    for (const std::uint32_t index : contexts_.current()->columns)
      columns.push_back(values_.items()[index].key->attribute);
    if (message != nullptr)
      message->for_each_value([&](const Key& key, Value) { columns.push_back(key.attribute); });
    if (subject.key != nullptr && columns_.events) {
      Catalog::Editor editor = registry().catalog.edit();
      const Attribute& event = event_attribute(editor, subject.op, *subject.key);
      subject.value ? refs.push_back(editor.node(nullptr, event, subject.value))
                    : columns.push_back(&event);
    }
    if (subject.op == Op::end)
      columns.push_back(&metric("region.count", Type::uint64, property::aggregatable));
    if (subject.ends_something && columns_.inclusive) {
      columns.push_back(
          &metric("time.inclusive.duration.ns", Type::uint64, property::aggregatable));
      if (columns_.units_per_second != 0)
        columns.push_back(&metric("time.inclusive.duration", Type::real, property::aggregatable));
    }
    columns.push_back(&metric("time.offset.ns", Type::uint64));
    columns.push_back(&metric("time.duration.ns", Type::uint64, property::aggregatable));
    for (const unsigned meter : meters_)
      columns.push_back(&metric(meter_name(meter), Type::uint64, property::aggregatable));
    std::erase(refs, nullptr);
    return registry().catalog.edit().shape(refs, columns);
  }

  [[gnu::always_inline]] Cell* start(const Shape& shape) {
    Cell* cell = writer_.add(shape);
    *cell++ = thread_id_;
    for (const std::uint32_t index : contexts_.current()->columns)
      *cell++ = values_.items()[index].value.cell;
    return cell;
  }

  Cell* put_inclusive(Cell* cell, Nanoseconds time) const {
    if (!columns_.inclusive) return cell;
    *cell++ = time;
    if (columns_.units_per_second != 0)
      *cell++ = Value::of(static_cast<double>(time) / (1e9 / columns_.units_per_second)).cell;
    return cell;
  }

  void finish(Cell* cell) {
    *cell++ = now_;
    *cell++ = take_time();
    for (const unsigned meter : meters_) *cell++ = take_reading(meter);
  }

  const TraceColumns columns_;
  const std::uint64_t snapshot_;
  TraceFile::Writer writer_;
  IdTable<Place> places_;             ///< for entering and for leaving each path
  IdTable<const Known*> last_known_;  ///< inside each path: of a beginning, and of an ending
  InternTable<const Known*> shapes_;
  Arena arena_;
};

std::unique_ptr<Track> Trace::make_track(const TrackOwner& owner) {
  return std::make_unique<ThreadTrace>(*this, owner);
}

}  // namespace caliq::recorder

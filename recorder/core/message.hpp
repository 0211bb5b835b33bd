#pragma once

#include <array>

#include "recorder/core/event.hpp"

namespace caliq::recorder {

/// What an MPI call has moved. It fills two entries of a log.
struct Message {
  /// The first four are Caliper's numbers for collective operations.
  enum class Kind : std::uint8_t {
    barrier = 1,
    all_to_all,
    one_to_all,
    all_to_one,
    sent,
    received,
    transfer,  ///< to or from a file or a window
  };

  Kind kind;
  std::int64_t bytes = 0;
  std::int32_t peer = 0;  ///< the destination, the source or the root
  std::int32_t tag = 0;
  std::int32_t group_size = 0;  ///< 0 if the communicator is not known
  bool is_world = false;

  [[nodiscard]] std::array<Event, 2> as_events() const {
    const auto pair = [](std::uint32_t low, std::uint32_t high) {
      return low | std::uint64_t{high} << 32;
    };
    return {
        {{static_cast<Cell>(bytes), pair(peer, tag)}, {static_cast<Cell>(group_size), layout()}}};
  }

  static Message from(const Event* events) {
    const auto low = [](std::uint64_t word) { return static_cast<std::int32_t>(word); };
    return {static_cast<Kind>(events[1].word / 4),
            static_cast<std::int64_t>(events[0].tick),
            low(events[0].word),
            low(events[0].word >> 32),
            low(events[1].tick),
            events[1].word % 2 != 0};
  }

  /// Equal for the messages that have the same attributes.
  [[nodiscard]] unsigned layout() const {
    return 4 * static_cast<unsigned>(kind) + (group_size != 0 ? 2 : 0) + (is_world ? 1 : 0);
  }

  [[nodiscard]] bool is_collective() const { return kind < Kind::sent; }
  [[nodiscard]] bool has_size() const { return kind != Kind::barrier; }

  /// Calls `visit(key, value)` for what a record says of it.
  template <class Visit>
  void for_each_value(const Visit& visit) const;
};

/// The attributes of messages. They are defined at the first use.
struct MessageKeys {
  static const MessageKeys& get() {
    static const MessageKeys keys;
    return keys;
  }

  const Key& source = define("mpi.msg.src");
  const Key& destination = define("mpi.msg.dst");
  const Key& tag = define("mpi.msg.tag");
  const Key& size = define("mpi.msg.size", property::aggregatable);
  const Key& sends = define("mpi.send.count", property::aggregatable);
  const Key& receives = define("mpi.recv.count", property::aggregatable);
  const Key& collectives = define("mpi.coll.count", property::aggregatable);
  const Key& kind = define("mpi.coll.type");
  const Key& root = define("mpi.coll.root");
  const Key& group_size = define("mpi.comm.size");
  const Key& is_world = define("mpi.comm.is_world", 0, Type::boolean);

 private:
  static const Key& define(const char* name, std::uint32_t properties = 0,
                           Type type = Type::int64) {
    return registry().define(name, type, property::as_value | property::skip_events | properties);
  }
};

template <class Visit>
void Message::for_each_value(const Visit& visit) const {
  const MessageKeys& keys = MessageKeys::get();
  const auto put = [&](const Key& key, std::int64_t number) {
    visit(key, Value{key.type(), static_cast<Cell>(number)});
  };
  if (is_world) put(keys.is_world, 1);
  if (kind == Kind::sent || kind == Kind::received) {
    put(kind == Kind::sent ? keys.destination : keys.source, peer);
    put(keys.tag, tag);
    put(kind == Kind::sent ? keys.sends : keys.receives, 1);
  } else if (is_collective()) {
    put(keys.kind, static_cast<int>(kind));
    put(keys.collectives, 1);
    if (kind >= Kind::one_to_all) put(keys.root, peer);
  }
  if (has_size()) put(keys.size, bytes);
  if (group_size != 0) put(keys.group_size, group_size);
}

}  // namespace caliq::recorder

#pragma once

#include "recorder/core/clock.hpp"
#include "recorder/core/path_tree.hpp"

namespace caliq::recorder {

enum class Op : std::uint8_t {
  enter,    ///< a Path
  leave,    ///< a Path
  begin,    ///< a Key, and the next entry holds the value
  set,      ///< likewise
  end,      ///< a Key
  share,    ///< like `set`, or without a value like `end`, but it is no event of this thread's
  reading,  ///< a meter's number; in place of the tick, what it counted since its last reading
  mark,     ///< time has passed; with a Snapshot, a record is wanted
};

/// Which channels a mark asks for a record: none; all; those that follow the Message in the next
/// two entries; or one, as `first_channel` plus its id.
enum Snapshot : std::uint64_t { no_channel, all_channels, message_channels, first_channel };

/// Whether that includes the channel whose own number is `own`.
inline bool asks(std::uint64_t snapshot, std::uint64_t own) {
  return snapshot == all_channels || snapshot == own;
}

/// An entry of a thread's log: all that an annotation costs while the program waits.
struct Event {
  static constexpr unsigned op_bits = 3;
  static constexpr std::uint64_t op_mask = (1U << op_bits) - 1;

  Tick tick;
  std::uint64_t word;  ///< the Op, under an aligned address or a number

  static Event of(Op op, const void* subject, Tick tick) {
    return {tick, reinterpret_cast<std::uintptr_t>(subject) + static_cast<std::uint64_t>(op)};
  }
  static Event numbered(Op op, std::uint64_t number, Tick tick) {
    return {tick, number << op_bits | static_cast<std::uint64_t>(op)};
  }
  static Event holding(Value value) { return {value.cell, static_cast<std::uint64_t>(value.type)}; }

  [[nodiscard]] Op op() const { return static_cast<Op>(word & op_mask); }
  [[nodiscard]] std::uint64_t number() const { return word >> op_bits; }
  [[nodiscard]] Value value() const { return {static_cast<Type>(word), tick}; }

  template <class Subject>
  [[nodiscard]] const Subject& subject() const {
    return *reinterpret_cast<const Subject*>(word & ~op_mask);  // NOLINT(performance-no-int-to-ptr)
  }
};

}  // namespace caliq::recorder

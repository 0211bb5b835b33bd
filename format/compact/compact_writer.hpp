#pragma once

// Writing takes three steps, so that threads can share the long one: fill a Block; encode it, on
// any thread; write the encoded blocks one at a time. A block needs no other to be read.

#include <memory>

#include "format/compact/block.hpp"
#include "format/compact/framing.hpp"
#include "format/io/output.hpp"

namespace caliq::compact {

struct EncodedBlock {
  BlockHeader header;
  Buffer bytes;  ///< with room for the headers at the start
  std::uint32_t rows = 0;
  std::uint32_t ended_runs = 0;
};

/// Keeps its memory from block to block. It is for one thread.
class BlockEncoder {
 public:
  BlockEncoder();
  BlockEncoder(BlockEncoder&&) noexcept;
  BlockEncoder& operator=(BlockEncoder&&) noexcept;
  ~BlockEncoder();

  void encode(const Block& block, EncodedBlock& out);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Frames blocks as one file, with one write for each. Calls must not overlap.
class BlockWriter {
 public:
  explicit BlockWriter(Output& output) : output_(output) {}

  /// Without a block that `is_last`, which may be empty, readers report the file as cut.
  void write(EncodedBlock& block, bool is_last = false);

 private:
  Output& output_;
  bool has_started_ = false;
  std::uint64_t records_ = 0;
  std::uint32_t runs_ = 0;
};

/// Puts a slice into `block`, and calls `on_full` whenever that must be emptied.
template <class OnFull>
void fill(Block& block, const Slice& slice, const OnFull& on_full) {
  std::size_t position = 0;
  const auto add_up_to = [&](std::size_t end) {
    while (position < end) {
      if (block.is_full()) on_full();
      position += block.add(slice.records.subspan(position, end - position));
    }
  };
  for (const RunEnd& end : slice.run_ends) {
    if (end.position == position && block.is_full()) on_full();
    add_up_to(end.position);
    block.end_run(end.run);
  }
  add_up_to(slice.records.size());
}

}  // namespace caliq::compact

#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "format/io/input.hpp"
#include "format/support/arena.hpp"

namespace caliq {

/// The content of an input, decompressed, by offset. Several threads may read at once.
///
/// A pipe or a compressed file keeps what lies between the released offset and the furthest read:
/// in memory, or in a temporary file once that is a lot.
class Bytes {
 public:
  virtual ~Bytes() = default;

  /// Fills `out`, unless the content ends first. Throws an Error that names the input.
  virtual std::size_t read(std::uint64_t offset, std::span<char> out) = 0;

  /// How many of the `wanted` bytes at `offset` exist.
  virtual std::size_t available(std::uint64_t offset, std::size_t wanted) = 0;

  /// Promises that nothing before `offset` will be read again.
  virtual void release(std::uint64_t /*offset*/) {}

  /// About where in the stored file the content at `offset` lies.
  [[nodiscard]] virtual std::uint64_t stored_offset(std::uint64_t offset) const { return offset; }

  /// Whether `release` forgets anything.
  [[nodiscard]] virtual bool is_stream() const { return false; }

  /// Once the end was read: whether it came in the middle of compressed data.
  [[nodiscard]] virtual bool was_cut() const { return false; }
};

/// Room for `size` bytes that will be read from `offset`, at the same place in a cache line as they
/// have in the file. Otherwise the kernel of an AMD Zen 3 takes four times as long to copy them.
char* room_to_read(Arena& arena, std::uint64_t offset, std::size_t size);

/// Opens an input that is plain, gzip or zstd.
std::unique_ptr<Bytes> open_bytes(const Input& input);

}  // namespace caliq

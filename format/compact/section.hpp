#pragma once

// A section is a run of bytes that is compressed and checksummed alone, so that it can be left
// unread. One too small to be worth that stands in the block's head, and is compressed with it.

#include <cstdint>
#include <memory>
#include <string_view>

#include "format/compact/wire.hpp"
#include "format/support/arena.hpp"

struct ZSTD_CCtx_s;

namespace caliq::compact {

struct Section {
  std::uint32_t size = 0;
  std::uint32_t stored_size = 0;  ///< 0 if it stands in the head
  std::uint32_t offset = 0;       ///< in the body
  std::uint32_t checksum = 0;
  std::string_view content;  ///< if it stands in the head

  /// `body_offset` is moved past the section.
  static Section parse(WireReader& head, std::uint64_t& body_offset);
};

/// Builds the head and the body of one block after another. It is for one thread.
class SectionWriter {
 public:
  SectionWriter();

  /// Describes the section in the head. Each of its `parts`, of equal size, is compressed alone if
  /// it is large, since their bytes follow different distributions.
  void add(std::string_view content, std::size_t parts = 1);

  /// Appends the head, compressed, then the body, and gives the size of the former.
  std::size_t finish(Buffer& out);

  Buffer head;

 private:
  void compress(std::string_view content, int level, Buffer& out);

  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> zstd_;
  Buffer body_;
  std::size_t expanded_size_ = 0;
};

/// Undoes the compression of `size` bytes, unless they are stored as they are.
std::string_view expand(std::string_view stored, std::size_t size, Arena& arena);

}  // namespace caliq::compact

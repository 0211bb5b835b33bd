#include "format/compact/section.hpp"

#include <zstd.h>

#include "format/support/fill_in.hpp"

namespace caliq::compact {
namespace {

constexpr std::size_t largest_in_head = 512;
constexpr std::size_t smallest_part_alone = 1024;

/// Small things are cheap to compress well, and are most of a profile.
int level_for(std::size_t size) {
  return size <= (16 << 10) ? 9 : 1;
}

}  // namespace

Section Section::parse(WireReader& head, std::uint64_t& body_offset) {
  Section section;
  section.size = head.at_most(most_bytes, "a section's size");
  section.stored_size = head.at_most(section.size, "a section's stored size");
  if (section.stored_size == 0) {
    section.content = head.bytes(section.size);
  } else {
    section.checksum = head.fixed<std::uint32_t>();
    section.offset = static_cast<std::uint32_t>(body_offset);
    body_offset += section.stored_size;
  }
  return section;
}

SectionWriter::SectionWriter() : zstd_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!zstd_) throw std::bad_alloc();
}

void SectionWriter::compress(std::string_view content, int level, Buffer& out) {
  const std::size_t room = ZSTD_compressBound(content.size());
  char* at = out.room(room);
  const std::size_t size =
      ZSTD_compressCCtx(zstd_.get(), at, room, content.data(), content.size(), level);
  if (ZSTD_isError(size) != 0) throw Error(fill_in("cannot compress: {}", ZSTD_getErrorName(size)));
  out.advance_to(at + size);
}

void SectionWriter::add(std::string_view content, std::size_t parts) {
  put_varint(head, content.size());
  if (content.size() <= largest_in_head) {
    put_varint(head, 0);
    return head.append(content);
  }
  const std::size_t start = body_.size();
  const std::size_t part_size =
      content.size() / parts >= smallest_part_alone ? content.size() / parts : content.size();
  for (std::size_t at = 0; at < content.size(); at += part_size) {
    compress(content.substr(at, part_size), parts > 1 ? 1 : level_for(part_size), body_);
  }
  if (body_.size() - start >= content.size()) {
    body_.truncate(start);
    body_.append(content);
  }
  put_varint(head, body_.size() - start);
  put_fixed(head, checksum(body_.view().substr(start)));
  expanded_size_ += content.size();
}

std::size_t SectionWriter::finish(Buffer& out) {
  if (head.size() + std::exchange(expanded_size_, 0) > most_bytes) {
    throw Error(
        fill_in("the records of one block need more than the limit of {} MiB", most_bytes >> 20));
  }
  const std::size_t start = out.size();
  put_varint(out, head.size());
  const std::size_t content = out.size();
  compress(head.view(), std::max(level_for(head.size()), 3), out);
  if (out.size() - content >= head.size()) {
    out.truncate(content);
    out.append(head.view());
  }
  const std::size_t head_size = out.size() - start;
  out.append(body_.view());
  head.clear();
  body_.clear();
  return head_size;
}

std::string_view expand(std::string_view stored, std::size_t size, Arena& arena) {
  if (stored.size() == size) return stored;
  // The densest zstd block stands for 128 KiB in 4 bytes.
  if (size / (ZSTD_BLOCKSIZE_MAX / 4) > stored.size())
    malformed("a size is larger than its data allows");
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(),
                                                                               ZSTD_freeDCtx);
  if (!zstd) throw std::bad_alloc();
  char* content = arena.allocate<char>(size);
  const std::size_t result =
      ZSTD_decompressDCtx(zstd.get(), content, size, stored.data(), stored.size());
  if (ZSTD_isError(result) != 0) malformed(ZSTD_getErrorName(result));
  if (result != size) malformed("a section is shorter than it says");
  return {content, size};
}

}  // namespace caliq::compact

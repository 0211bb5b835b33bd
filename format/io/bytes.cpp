#include "format/io/bytes.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "format/io/file.hpp"
#include "format/io/stream.hpp"

namespace caliq {
namespace {

std::size_t within(std::uint64_t size, std::uint64_t offset, std::size_t wanted) {
  return offset < size ? std::min<std::uint64_t>(wanted, size - offset) : 0;
}

class MemoryBytes final : public Bytes {
 public:
  MemoryBytes(std::shared_ptr<const void> owner, std::string_view content)
      : owner_(std::move(owner)), content_(content) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    const std::size_t count = available(offset, out.size());
    return count > 0 ? content_.copy(out.data(), count, offset) : 0;
  }

  std::size_t available(std::uint64_t offset, std::size_t wanted) override {
    return within(content_.size(), offset, wanted);
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view content_;
};

/// The file as long as it was when it was found. Reading, unlike mapping, survives a file that
/// shrinks, and leaves each chunk in the cache of the core that will parse it.
class FileBytes final : public Bytes {
 public:
  FileBytes(std::shared_ptr<const File> file, std::uint64_t size)
      : file_(std::move(file)), size_(size) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    const std::size_t count = available(offset, out.size());
    if (file_->read_at(offset, out.first(count)) != count) {
      throw Error(file_->name(), "the file shrank while it was being read");
    }
    return count;
  }

  std::size_t available(std::uint64_t offset, std::size_t wanted) override {
    return within(size_, offset, wanted);
  }

 private:
  std::shared_ptr<const File> file_;
  std::uint64_t size_;
};

/// A file up to this size is read with one call and closed, so that many can be open at once.
constexpr std::uint64_t whole_file_bytes = 256 << 10;

std::unique_ptr<Bytes> open_stored_bytes(const Input& input) {
  if (input.content) return std::make_unique<MemoryBytes>(input.content, *input.content);
  auto file = input.file ? input.file : std::make_shared<File>(File::open(input.name, O_RDONLY));
  if (input.is_stream) return buffer_stream(pipe_stream(std::move(file)));
  auto bytes = std::make_unique<FileBytes>(std::move(file), input.size);
  if (input.size > whole_file_bytes) return bytes;
  const auto arena = std::make_shared<Arena>(0);
  char* content = room_to_read(*arena, 0, input.size);
  return std::make_unique<MemoryBytes>(
      arena, std::string_view(content, bytes->read(0, {content, input.size})));
}

}  // namespace

char* room_to_read(Arena& arena, std::uint64_t offset, std::size_t size) {
  constexpr std::size_t line = 64;
  constexpr std::size_t worth_it = 4096;
  if (size < worth_it) return arena.allocate<char>(size);
  char* room = arena.allocate<char>(size + line);
  return room + (offset - reinterpret_cast<std::uintptr_t>(room)) % line;
}

std::unique_ptr<Bytes> open_bytes(const Input& input) {
  std::unique_ptr<Bytes> stored = open_stored_bytes(input);
  std::array<char, 4> first{};
  const std::string_view magic(first.data(), stored->read(0, first));
  if (magic.starts_with("\x1f\x8b"))
    return buffer_stream(gzip_stream(input.name, std::move(stored)));
  const bool is_skippable_frame = magic.ends_with("\x2a\x4d\x18") && (magic[0] & 0xf0) == 0x50;
  if (magic == "\x28\xb5\x2f\xfd" || is_skippable_frame) {
    return buffer_stream(zstd_stream(input.name, std::move(stored)));
  }
  return stored;
}

}  // namespace caliq

#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include "format/io/bytes.hpp"

namespace caliq {

/// Bytes that come once, in order.
class Stream {
 public:
  virtual ~Stream() = default;

  /// At least one byte, or none at the end.
  virtual std::size_t read_some(std::span<char> out) = 0;

  // These two may be read by any thread; see Bytes.
  std::atomic<std::uint64_t> stored_offset = 0;
  std::atomic<bool> was_cut = false;
};

std::unique_ptr<Stream> pipe_stream(std::shared_ptr<const File> file);
std::unique_ptr<Stream> gzip_stream(std::string name, std::unique_ptr<Bytes> compressed);
std::unique_ptr<Stream> zstd_stream(std::string name, std::unique_ptr<Bytes> compressed);

/// Gives a stream access by offset.
std::unique_ptr<Bytes> buffer_stream(std::unique_ptr<Stream> stream);

}  // namespace caliq

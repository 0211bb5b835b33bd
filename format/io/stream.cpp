#include "format/io/stream.hpp"

#include <fcntl.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "format/io/file.hpp"
#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

class PipeStream final : public Stream {
 public:
  explicit PipeStream(std::shared_ptr<const File> file) : file_(std::move(file)) {
#ifdef F_SETPIPE_SZ
    fcntl(file_->descriptor(), F_SETPIPE_SZ, 1 << 20);  // fewer switches; harmless if refused
#endif
  }

  std::size_t read_some(std::span<char> out) override {
    const std::size_t count = file_->read_some(out);
    stored_offset += count;
    return count;
  }

 private:
  std::shared_ptr<const File> file_;
};

/// Feeds a decompression library. Compressed files may be concatenated.
class Decompressor : public Stream {
 public:
  Decompressor(std::string name, std::unique_ptr<Bytes> compressed)
      : name_(std::move(name)), compressed_(std::move(compressed)) {}

  std::size_t read_some(std::span<char> out) final {
    for (;;) {
      if (input_.empty()) {
        input_ = {buffer_.data(), compressed_->read(stored_offset, buffer_)};
        compressed_->release(stored_offset += input_.size());
      }
      const bool exhausted = input_.empty();
      if (exhausted && between_frames_) return 0;
      if (between_frames_ && skip_padding()) continue;
      const Step step = decompress(input_, out);
      input_ = input_.subspan(step.consumed);
      between_frames_ = step.ends_frame;
      if (step.produced > 0) return step.produced;
      if (exhausted) {
        was_cut = !between_frames_;
        return 0;
      }
    }
  }

 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool ends_frame;
  };

  virtual Step decompress(std::span<char> input, std::span<char> out) = 0;

  [[noreturn]] void fail(std::string_view library, const char* cause) const {
    throw Error(name_, fill_in("cannot decompress the {} data before byte {}: {}", library,
                               stored_offset.load(), cause));
  }

 private:
  /// Tapes and archivers fill the last block with zeros. Before more data, they stand for a loss.
  bool skip_padding() {
    if (!is_padded_ && input_.front() != 0) return false;
    if (std::ranges::any_of(input_, [](char c) { return c != 0; })) {
      throw Error(name_, fill_in("zeros interrupt the compressed data before byte {}",
                                 stored_offset.load()));
    }
    input_ = {};
    return is_padded_ = true;
  }

  std::string name_;
  std::unique_ptr<Bytes> compressed_;
  std::array<char, 32 << 10> buffer_;
  std::span<char> input_;
  bool between_frames_ = true;
  bool is_padded_ = false;
};

class GzipStream final : public Decompressor {
 public:
  GzipStream(std::string name, std::unique_ptr<Bytes> compressed)
      : Decompressor(std::move(name), std::move(compressed)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&state_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&state_); }

 private:
  Step decompress(std::span<char> input, std::span<char> out) override {
    state_.next_in = reinterpret_cast<Bytef*>(input.data());
    state_.avail_in = static_cast<uInt>(input.size());
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    state_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail("gzip", state_.msg != nullptr ? state_.msg : zError(status));
    }
    const Step step{input.size() - state_.avail_in, out.size() - state_.avail_out,
                    status == Z_STREAM_END};
    if (step.ends_frame) inflateReset(&state_);
    return step;
  }

  z_stream state_{};
};

class ZstdStream final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  Step decompress(std::span<char> input, std::span<char> out) override {
    if (!state_) throw std::bad_alloc();
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) fail("zstd", ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Stream> pipe_stream(std::shared_ptr<const File> file) {
  return std::make_unique<PipeStream>(std::move(file));
}

std::unique_ptr<Stream> gzip_stream(std::string name, std::unique_ptr<Bytes> compressed) {
  return std::make_unique<GzipStream>(std::move(name), std::move(compressed));
}

std::unique_ptr<Stream> zstd_stream(std::string name, std::unique_ptr<Bytes> compressed) {
  return std::make_unique<ZstdStream>(std::move(name), std::move(compressed));
}

}  // namespace caliq

#include <zstd.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <mutex>
#include <vector>

#include "format/io/file.hpp"
#include "format/io/stream.hpp"

namespace caliq {
namespace {

constexpr std::size_t page_bytes = 64 << 10;
constexpr std::size_t pages_in_memory = 512;

class BufferedStream final : public Bytes {
 public:
  explicit BufferedStream(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    const std::lock_guard lock(mutex_);
    const std::size_t count = fill(offset, out.size());
    for (std::size_t done = 0; done < count;) {
      const std::uint64_t at = offset + done;
      const std::size_t part = std::min<std::size_t>(count - done, page_bytes - at % page_bytes);
      std::copy_n(content(pages_.at(at / page_bytes - first_page_)) + at % page_bytes, part,
                  &out[done]);
      done += part;
    }
    return count;
  }

  std::size_t available(std::uint64_t offset, std::size_t wanted) override {
    if (offset + wanted <= size_) return wanted;  // without waiting for a thread that reads on
    const std::lock_guard lock(mutex_);
    return fill(offset, wanted);
  }

  void release(std::uint64_t offset) override { released_ = offset; }

  [[nodiscard]] std::uint64_t stored_offset(std::uint64_t /*offset*/) const override {
    return stream_->stored_offset;
  }

  [[nodiscard]] bool is_stream() const override { return true; }
  [[nodiscard]] bool was_cut() const override { return stream_->was_cut; }

 private:
  struct Page {
    std::unique_ptr<char[]> memory;  ///< null if the page is in the spill file
    std::uint64_t spill_offset = 0;
    std::size_t spill_size = 0;
  };

  std::size_t fill(std::uint64_t offset, std::size_t wanted) {
    while (!pages_.empty() && (first_page_ + 1) * page_bytes <= released_) {
      if (pages_.front().memory) spare_.push_back(std::move(pages_.front().memory));
      pages_.pop_front();
      ++first_page_;
    }
    while (size_ < offset + wanted && !ended_) {
      // Every thread that needs the bytes behind a failure sees that failure.
      if (failure_) std::rethrow_exception(failure_);
      try {
        read_page();
      } catch (...) {
        failure_ = std::current_exception();
      }
    }
    return offset < size_ ? std::min<std::uint64_t>(wanted, size_ - offset) : 0;
  }

  void read_page() {
    const bool spills = spare_.empty() && allocated_pages_ == pages_in_memory;
    Page page;
    if (spills) {
      scratch_.resize(page_bytes);
    } else if (spare_.empty()) {
      page.memory = std::make_unique_for_overwrite<char[]>(page_bytes);
      ++allocated_pages_;
    } else {
      page.memory = std::move(spare_.back());
      spare_.pop_back();
    }
    char* target = spills ? scratch_.data() : page.memory.get();
    std::size_t size = 0;
    while (size < page_bytes && !ended_) {
      const std::size_t count = stream_->read_some({target + size, page_bytes - size});
      ended_ = count == 0;
      size += count;
    }
    if (spills) spill(page, size);
    pages_.push_back(std::move(page));
    size_ += size;
  }

  /// Compressed, because the temporary directory of a compute node is often its memory.
  void spill(Page& page, std::size_t size) {
    if (!spill_) spill_ = File::temporary();
    packed_.resize(ZSTD_compressBound(page_bytes));
    page.spill_size =
        check(ZSTD_compress(packed_.data(), packed_.size(), scratch_.data(), size, -1));
    page.spill_offset = std::exchange(spilled_bytes_, spilled_bytes_ + page.spill_size);
    spill_.write({packed_.data(), page.spill_size});
  }

  const char* content(const Page& page) {
    if (page.memory) return page.memory.get();
    const std::size_t size = spill_.read_at(page.spill_offset, {packed_.data(), page.spill_size});
    check(ZSTD_decompress(scratch_.data(), scratch_.size(), packed_.data(), size));
    return scratch_.data();
  }

  std::size_t check(std::size_t status) const {
    if (ZSTD_isError(status) != 0) throw Error(spill_.name(), ZSTD_getErrorName(status));
    return status;
  }

  std::unique_ptr<Stream> stream_;
  std::atomic<std::uint64_t> size_ = 0;
  std::atomic<std::uint64_t> released_ = 0;

  std::mutex mutex_;  // guards all that follows
  std::deque<Page> pages_;
  std::uint64_t first_page_ = 0;
  std::vector<std::unique_ptr<char[]>> spare_;
  std::size_t allocated_pages_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
  File spill_;
  std::uint64_t spilled_bytes_ = 0;
  std::vector<char> scratch_;
  std::vector<char> packed_;
};

}  // namespace

std::unique_ptr<Bytes> buffer_stream(std::unique_ptr<Stream> stream) {
  return std::make_unique<BufferedStream>(std::move(stream));
}

}  // namespace caliq

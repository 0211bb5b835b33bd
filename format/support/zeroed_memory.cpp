#include "format/support/zeroed_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace caliq {
namespace {

constexpr std::size_t least_mapped_bytes = 1 << 20;

bool is_mapped(std::size_t bytes) {
  return bytes >= least_mapped_bytes;
}

void* checked_mapping(void* address) {
  if (address == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  return address;
}

void* allocate_zeros(std::size_t bytes) {
  if (!is_mapped(bytes)) {
    void* memory = std::calloc(bytes + 1, 1);
    return memory != nullptr ? memory : throw std::bad_alloc();
  }
  return checked_mapping(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

}  // namespace

ZeroedMemory::~ZeroedMemory() {
  is_mapped(size_) ? void(munmap(data_, size_)) : std::free(data_);
}

void ZeroedMemory::prefer_huge_pages() const {
  if (is_mapped(size_)) madvise(data_, size_, MADV_HUGEPAGE);
}

void ZeroedMemory::resize(std::size_t bytes) {
  if (bytes == size_ && data_ != nullptr) return;
  if (is_mapped(size_) && is_mapped(bytes)) {
    data_ = checked_mapping(mremap(data_, size_, bytes, MREMAP_MAYMOVE));
    size_ = bytes;
  } else {
    ZeroedMemory resized;
    resized.data_ = allocate_zeros(bytes);
    resized.size_ = bytes;
    if (size_ > 0) std::memcpy(resized.data_, data_, std::min(size_, bytes));
    *this = std::move(resized);
  }
}

}  // namespace caliq

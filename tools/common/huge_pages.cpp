// Page faults and misses in the address cache take up to a third of a query with large tables. Many
// systems give huge pages only on request, so the tools ask wherever they allocate a lot.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

// NOLINTBEGIN(misc-new-delete-overloads): the library's `delete` calls `free`
void* operator new(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  // A small query uses only the start of a large block, and must not wait for a huge page.
  constexpr std::size_t plain_start = 256 << 10;
  if (size >= 8 * huge_page) {  // one that asks for this much is not small
    void* aligned = nullptr;
    if (posix_memalign(&aligned, huge_page, size) != 0) throw std::bad_alloc();
    madvise(aligned, size, MADV_HUGEPAGE);
    return aligned;
  }
  auto* memory = static_cast<char*>(std::malloc(size > 0 ? size : 1));
  if (memory == nullptr) throw std::bad_alloc();
  if (size >= 2 * huge_page + plain_start) {
    const auto address = reinterpret_cast<std::uintptr_t>(memory);
    const std::size_t skipped = plain_start + (0 - address - plain_start) % huge_page;
    madvise(memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return memory;
}
// NOLINTEND(misc-new-delete-overloads)

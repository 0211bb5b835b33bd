#include "recorder/mpi/redirect.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <span>

namespace caliq::recorder {
namespace {

// The relocations that hold the address of an imported function.
#if defined(__x86_64__)
constexpr std::array<unsigned, 2> import_kinds{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#elif defined(__aarch64__)
constexpr std::array<unsigned, 2> import_kinds{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#elif defined(__powerpc64__) && _CALL_ELF == 2
constexpr std::array<unsigned, 2> import_kinds{R_PPC64_JMP_SLOT, R_PPC64_GLOB_DAT};
#else
#error "MPI calls cannot be redirected on this processor; configure with -DCALIQ_MPI=OFF"
#endif

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& object) : base_(object.dlpi_addr) {
    for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
      const std::uintptr_t start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO)
        sealed_ = {page_of(start), page_of(start + segment.p_memsz)};
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at<const Elf64_Dyn>(start); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) dynamic_.at(entry->d_tag) = entry->d_un.d_val;
        if (entry->d_tag == DT_RELACOUNT) relative_count_ = entry->d_un.d_val;
      }
    }
  }

  void redirect(const std::function<void*(const char*)>& replacement) const {
    for (const auto relocations :
         {table(DT_JMPREL, DT_PLTRELSZ), table(DT_RELA, DT_RELASZ).subspan(relative_count_)}) {
      for (const Elf64_Rela& relocation : relocations) {
        const auto kind = ELF64_R_TYPE(relocation.r_info);
        if (kind != import_kinds[0] && kind != import_kinds[1]) continue;
        const Elf64_Sym& symbol = part<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_shndx != SHN_UNDEF) continue;
        if (void* target = replacement(part<char>(DT_STRTAB) + symbol.st_name))
          store(base_ + relocation.r_offset, target);
      }
    }
  }

 private:
  template <class Item>
  static Item* at(std::uintptr_t address) {
    return reinterpret_cast<Item*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  static std::uintptr_t page_of(std::uintptr_t address) {
    return address - address % static_cast<std::uintptr_t>(getpagesize());
  }

  /// The loader has made most of these addresses absolute, but not the kernel's own object's.
  template <class Item>
  [[nodiscard]] const Item* part(std::size_t tag) const {
    return at<const Item>(dynamic_.at(tag) + (dynamic_.at(tag) < base_ ? base_ : 0));
  }

  [[nodiscard]] std::span<const Elf64_Rela> table(std::size_t tag, std::size_t size_tag) const {
    return {part<Elf64_Rela>(tag), dynamic_.at(size_tag) / sizeof(Elf64_Rela)};
  }

  void store(std::uintptr_t slot, void* target) const {
    if (*at<void*>(slot) == target) return;
    const bool is_sealed = slot >= sealed_.first && slot < sealed_.second;
    void* page = at<void>(page_of(slot));
    if (is_sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(at<void*>(slot), target, __ATOMIC_RELEASE);
    if (is_sealed) mprotect(page, 1, PROT_READ);
  }

  std::uintptr_t base_;
  std::array<std::uintptr_t, DT_NUM> dynamic_{};
  std::size_t relative_count_ = 0;                    ///< these come first, and name no symbol
  std::pair<std::uintptr_t, std::uintptr_t> sealed_;  ///< the pages that the loader made read-only
};

}  // namespace

void redirect_imports(const std::function<void*(const char* symbol)>& replacement) {
  const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
    LoadedObject(*object).redirect(**static_cast<decltype(&replacement)*>(context));
    return 0;
  };
  const auto* context = &replacement;
  dl_iterate_phdr(visit, &context);
}

}  // namespace caliq::recorder

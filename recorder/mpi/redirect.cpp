#include "recorder/mpi/redirect.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <span>
#include <string_view>

namespace caliq::recorder {
namespace {

/// The relocations that hold the address of an imported function.
struct ImportKinds {
  unsigned call;
  unsigned address;
  unsigned variable;  ///< its first value, which the program may have changed
};

#if defined(__x86_64__)
constexpr ImportKinds import_kinds{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#elif defined(__aarch64__)
constexpr ImportKinds import_kinds{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#elif defined(__powerpc64__) && _CALL_ELF == 2
constexpr ImportKinds import_kinds{R_PPC64_JMP_SLOT, R_PPC64_GLOB_DAT, R_PPC64_ADDR64};
#else
#error "MPI calls cannot be redirected on this processor; configure with -DCALIQ_MPI=OFF"
#endif

std::uintptr_t number_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& object)
      : path(object.dlpi_name),
        base_(object.dlpi_addr),
        segments_(object.dlpi_phdr, object.dlpi_phnum) {
    for (const Elf64_Phdr& segment : segments_) {
      const std::uintptr_t start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO)
        sealed_ = {page_of(start), page_of(start + segment.p_memsz)};
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at<const Elf64_Dyn>(start); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) dynamic_.at(entry->d_tag) = entry->d_un.d_val;
        if (entry->d_tag == DT_RELACOUNT) relative_count_ = entry->d_un.d_val;
        if (entry->d_tag == DT_GNU_HASH) gnu_hash_ = absolute(entry->d_un.d_val);
      }
    }
  }

  void redirect(const std::function<Redirection(const char*)>& choose) const {
    for (const auto relocations :
         {table(DT_JMPREL, DT_PLTRELSZ), table(DT_RELA, DT_RELASZ).subspan(relative_count_)}) {
      for (const Elf64_Rela& relocation : relocations) {
        const auto kind = ELF64_R_TYPE(relocation.r_info);
        const bool is_variable = kind == import_kinds.variable;
        if (kind != import_kinds.call && kind != import_kinds.address && !is_variable) continue;
        const Elf64_Sym& symbol = part<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_shndx != SHN_UNDEF) continue;
        const Redirection change = choose(name_of(symbol));
        const std::uintptr_t slot = base_ + relocation.r_offset;
        if (change.to == nullptr || slot % sizeof(void*) != 0) continue;
        if (!is_variable || *at<void*>(slot) == change.from) store(slot, number_of(change.to));
      }
    }
  }

  void redefine(const Elf64_Sym& symbol, void* to) const {
    store(number_of(&symbol.st_value), number_of(to) - base_);
  }

  [[nodiscard]] const Elf64_Sym* definition(std::string_view name) const {
    const auto [first, last] = candidates(name);
    for (std::uint32_t index = first; index < last; ++index) {
      const Elf64_Sym& symbol = part<Elf64_Sym>(DT_SYMTAB)[index];
      if (symbol.st_shndx != SHN_UNDEF && name_of(symbol) == name) return &symbol;
    }
    return nullptr;
  }

  [[nodiscard]] const Elf64_Phdr* segment_of(std::uintptr_t address) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD && address - base_ - segment.p_vaddr < segment.p_memsz)
        return &segment;
    }
    return nullptr;
  }

  const char* const path;

 private:
  template <class Item>
  static Item* at(std::uintptr_t address) {
    return reinterpret_cast<Item*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  static std::uintptr_t page_of(std::uintptr_t address) {
    return address - address % static_cast<std::uintptr_t>(getpagesize());
  }

  /// The loader has made most of these addresses absolute, but not the kernel's own object's.
  [[nodiscard]] std::uintptr_t absolute(std::uintptr_t address) const {
    return address + (address < base_ ? base_ : 0);
  }

  template <class Item>
  [[nodiscard]] const Item* part(std::size_t tag) const {
    return at<const Item>(absolute(dynamic_.at(tag)));
  }

  [[nodiscard]] std::span<const Elf64_Rela> table(std::size_t tag, std::size_t size_tag) const {
    return {part<Elf64_Rela>(tag), dynamic_.at(size_tag) / sizeof(Elf64_Rela)};
  }

  [[nodiscard]] const char* name_of(const Elf64_Sym& symbol) const {
    return part<char>(DT_STRTAB) + symbol.st_name;
  }

  /// The indexes of the symbols that may have this name: its chain in GNU's table, or else all.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> candidates(std::string_view name) const {
    if (gnu_hash_ == 0) return {0, dynamic_[DT_HASH] != 0 ? part<std::uint32_t>(DT_HASH)[1] : 0};
    struct Head {
      std::uint32_t buckets, first_symbol, filter_words, filter_shift;
    };
    const Head& head = *at<const Head>(gnu_hash_);
    const auto* buckets =
        at<const std::uint32_t>(gnu_hash_ + sizeof head + head.filter_words * sizeof(Elf64_Addr));
    const std::uint32_t* hashes = buckets + head.buckets;
    std::uint32_t hash = 5381;
    for (const unsigned char c : name) hash = hash * 33 + c;
    const std::uint32_t first = head.buckets != 0 ? buckets[hash % head.buckets] : 0;
    if (first == 0) return {};
    std::uint32_t last = first;
    while ((hashes[last - head.first_symbol] & 1) == 0) ++last;
    return {first, last + 1};
  }

  void store(std::uintptr_t slot, std::uintptr_t value) const {
    if (*at<std::uintptr_t>(slot) == value) return;
    const Elf64_Word flags = segment_of(slot)->p_flags;
    const bool is_sealed = (flags & PF_W) == 0 || (slot >= sealed_.first && slot < sealed_.second);
    const int usual = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
    void* page = at<void>(page_of(slot));
    if (is_sealed && mprotect(page, 1, usual | PROT_WRITE) != 0) return;
    __atomic_store_n(at<std::uintptr_t>(slot), value, __ATOMIC_RELEASE);
    if (is_sealed) mprotect(page, 1, usual);
  }

  std::uintptr_t base_;
  std::span<const Elf64_Phdr> segments_;
  std::array<std::uintptr_t, DT_NUM> dynamic_{};
  std::uintptr_t gnu_hash_ = 0;
  std::size_t relative_count_ = 0;                    ///< these come first, and name no symbol
  std::pair<std::uintptr_t, std::uintptr_t> sealed_;  ///< the pages that the loader made read-only
};

/// In the order of loading, until `visit` gives true.
template <class Visit>
void for_each_object(Visit visit) {
  const auto each = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
    return (*static_cast<Visit*>(context))(LoadedObject(*object)) ? 1 : 0;
  };
  dl_iterate_phdr(each, &visit);
}

template <class Use>
void with_first_definition(const char* name, const Use& use) {
  for_each_object([&](const LoadedObject& object) {
    const Elf64_Sym* symbol = object.definition(name);
    if (symbol != nullptr) use(object, *symbol);
    return symbol != nullptr;
  });
}

}  // namespace

void redirect_imports(const std::function<Redirection(const char* symbol)>& choose) {
  for_each_object([&](const LoadedObject& object) {
    object.redirect(choose);
    return false;
  });
}

void redirect_definition(const char* symbol, void* to) {
  with_first_definition(symbol, [&](const LoadedObject& object, const Elf64_Sym& definition) {
    object.redefine(definition, to);
  });
}

std::optional<std::string> library_defining(const char* symbol) {
  std::optional<std::string> path;
  with_first_definition(symbol, [&](const LoadedObject& object, const Elf64_Sym& /*definition*/) {
    path = object.path;
  });
  return path;
}

bool is_first_defined_near(const char* symbol, const void* address) {
  bool is_near = false;
  with_first_definition(symbol, [&](const LoadedObject& object, const Elf64_Sym& /*definition*/) {
    is_near = object.segment_of(number_of(address)) != nullptr;
  });
  return is_near;
}

}  // namespace caliq::recorder

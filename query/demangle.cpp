#include "query/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace caliq {

std::string demangle(std::string_view name) {
  // The demangler recurses, and keeps tables as long as the name on the stack.
  constexpr std::size_t longest = 4096;
  std::string text(name);
  if (!looks_mangled(name) || name.size() > longest || name.contains('\0')) return text;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

}  // namespace caliq

#pragma once

// Text as Fortran has it: of a given size, and filled up with blanks.

#include <caliper/common/cali_types.h>

#include <cstring>
#include <string_view>

namespace caliq::recorder {

inline std::string_view without_padding(const char* text, std::size_t size) {
  constexpr std::string_view blanks = "        ";
  if (size == 0 || text[size - 1] != ' ') [[likely]]
    return {text, size};
  while (size >= blanks.size() &&
         std::memcmp(text + size - blanks.size(), blanks.data(), blanks.size()) == 0)
    size -= blanks.size();
  while (size > 0 && text[size - 1] == ' ') --size;
  return {text, size};
}

/// A text that the program has prepared for C also ends at its NUL.
inline std::string_view fortran_text(const char* text, std::size_t size) {
  const std::string_view whole = without_padding(text, size);
  return whole.substr(0, whole.find('\0'));
}

}  // namespace caliq::recorder

// Like cali_begin_string and caliq_end, with no copy of the text. The end is for regions and
// phases.
extern "C" {
CALIQ_API void caliq_begin_padded(cali_id_t attribute, const char* text, size_t size);
CALIQ_API void caliq_end_padded(cali_id_t attribute, const char* text, size_t size);
}

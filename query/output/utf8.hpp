#pragma once

#include <utf8proc.h>

#include <string_view>

namespace caliq {

/// One character of UTF-8, or one byte that is not part of any; its code is then the byte's.
struct Character {
  std::string_view bytes;
  utf8proc_int32_t code;
  bool is_valid;

  [[nodiscard]] bool is_control() const { return code < 0x20 || (code >= 0x7f && code < 0xa0); }
};

template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
    const Character character{text.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1),
                              size > 0 ? code : bytes[0], size > 0};
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

}  // namespace caliq

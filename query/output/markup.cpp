#include "query/output/markup.hpp"

#include "query/output/display.hpp"
#include "query/output/utf8.hpp"

namespace caliq {

std::string markup_text(std::string_view text) {
  std::string result;
  for_each_character(printable(text), [&](const Character& character) {
    switch (character.code) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case 0xfffe:
      case 0xffff: result += "&#xfffd;"; break;  // XML has no way to write these two
      default: result += character.bytes;
    }
  });
  return result;
}

}  // namespace caliq

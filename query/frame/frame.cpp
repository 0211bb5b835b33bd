#include "query/frame/frame.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <limits>

#include "format/support/fill_in.hpp"
#include "query/output/utf8.hpp"

namespace caliq {

void Categories::check_size(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::int32_t>::max())
    throw Error("the distinct texts of one column take more than the limit of 2 GiB");
}

void Categories::add(std::string_view text) {
  check_size(texts_->bytes.size() + text.size());
  texts_->bytes.append(text);
  texts_->offsets.push_back(static_cast<std::int32_t>(texts_->bytes.size()));
}

std::string valid_text(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
    return std::string(text);
  std::string valid;
  for_each_character(text, [&](const Character& character) {
    character.is_valid ? valid += character.bytes : valid += fill_in("\\x{:02x}", character.code);
  });
  return valid;
}

}  // namespace caliq

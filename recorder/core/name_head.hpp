#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace caliq::recorder {

/// The first bytes of a name, as numbers. They are read one by one: a short name that is no literal
/// has often just been written, and the wide loads of `strcmp` would wait for those stores to
/// finish.
struct NameHead {
  static constexpr std::size_t size = 16;

  std::array<std::uint64_t, 2> words{};

  NameHead() = default;

  [[gnu::always_inline]] explicit NameHead(const char* text) {
#pragma GCC unroll 16
    for (std::size_t at = 0; at < size; ++at) {
      if (text[at] == '\0') break;
      put(at, text[at]);
    }
  }

  explicit NameHead(std::string_view text) {
    for (std::size_t at = 0; at < size && at < text.size() && text[at] != '\0'; ++at)
      put(at, text[at]);
  }

  /// If not, the name may go on after it.
  [[nodiscard]] bool is_whole() const { return words[1] >> 56 == 0; }

  bool operator==(const NameHead& other) const {
    return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1])) == 0;
  }

 private:
  void put(std::size_t at, char byte) {
    words[at / 8] |= std::uint64_t{static_cast<unsigned char>(byte)} << at % 8 * 8;
  }
};

}  // namespace caliq::recorder

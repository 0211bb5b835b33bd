#pragma once

// Searches over fields of a few dozen bytes, where a call to memchr or through a dispatch table
// costs more than the search. Every function may read `mask_width` bytes past the text that it is
// given, so buffers are padded.

#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace caliq {

inline constexpr std::size_t mask_width = 32;

/// Bit i is set where `bytes[i]` is one of `Wanted`.
template <char... Wanted>
inline std::uint32_t byte_mask(const char* bytes) {
#ifdef __SSE2__
  const auto half = [](const char* from) {
    const __m128i vector = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    return static_cast<std::uint32_t>(
        _mm_movemask_epi8((_mm_cmpeq_epi8(vector, _mm_set1_epi8(Wanted)) | ...)));
  };
  return half(bytes) | half(bytes + 16) << 16;
#else
  std::uint32_t mask = 0;
  for (std::size_t i = 0; i < mask_width; ++i) {
    mask |= static_cast<std::uint32_t>(((bytes[i] == Wanted) | ...)) << i;
  }
  return mask;
#endif
}

/// The first byte that is one of `Wanted`. There must be one.
template <char... Wanted>
inline const char* find_first(const char* bytes) {
  for (;; bytes += mask_width) {
    if (const std::uint32_t mask = byte_mask<Wanted...>(bytes)) {
      return bytes + std::countr_zero(mask);
    }
  }
}

}  // namespace caliq

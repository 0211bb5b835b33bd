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

/// Bit i is set where `a[i]` and `b[i]` differ.
inline std::uint32_t difference_mask(const char* a, const char* b) {
#ifdef __SSE2__
  const auto half = [&](std::size_t at) {
    return static_cast<std::uint32_t>(_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a + at)),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(b + at)))));
  };
  return ~(half(0) | half(16) << 16);
#else
  std::uint32_t mask = 0;
  for (std::size_t i = 0; i < mask_width; ++i)
    mask |= static_cast<std::uint32_t>(a[i] != b[i]) << i;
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

/// The low `count` bits, for a count up to `mask_width`.
inline std::uint32_t low_bits(std::size_t count) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << count) - 1);
}

template <char... Wanted>
inline std::size_t count_matches(const char* bytes, std::size_t size) {
  std::size_t count = 0;
  for (; size > mask_width; size -= mask_width, bytes += mask_width)
    count += std::popcount(byte_mask<Wanted...>(bytes));
  return count + std::popcount(byte_mask<Wanted...>(bytes) & low_bits(size));
}

/// Stops at the first `mask_width` bytes that differ, so only `known` needs to be `size` long.
inline bool same_bytes(const char* bytes, const char* known, std::size_t size) {
  for (; size > mask_width; size -= mask_width, bytes += mask_width, known += mask_width) {
    if (difference_mask(bytes, known) != 0) return false;
  }
  return (difference_mask(bytes, known) & low_bits(size)) == 0;
}

}  // namespace caliq

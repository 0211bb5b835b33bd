#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace caliq {

std::uint64_t hash_bytes(std::string_view bytes);

/// Folds a word into a hash.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  const auto product = static_cast<__uint128_t>(hash ^ word) * 0x9e3779b97f4a7c15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

inline std::uint64_t mix(std::uint64_t hash, const void* pointer) {
  return mix(hash, reinterpret_cast<std::uintptr_t>(pointer));
}

inline constexpr std::uint64_t hash_seed = 0x2545f4914f6cdd1dU;

/// The hash of a list of integers or of pointers.
template <class Word>
std::uint64_t hash_words(std::span<const Word> words, std::uint64_t hash = hash_seed) {
  for (const Word& word : words) hash = mix(hash, word);
  return hash;
}

}  // namespace caliq

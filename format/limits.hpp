#pragma once

// What a reader refuses, so that a damaged or hostile file cannot take the machine.
// doc/cali-query.md lists these for users.

#include <cstddef>
#include <cstdint>

namespace caliq::limits {

inline constexpr std::size_t line_bytes = std::size_t{64} << 20;
inline constexpr std::uint32_t nesting_depth = 1'000'000;
inline constexpr std::uint32_t attribute_metadata = 1'000;
inline constexpr std::size_t entries_per_record = 65'535;
inline constexpr std::size_t json_depth = 256;
inline constexpr std::size_t metadata_items = 65'535;
inline constexpr std::size_t metadata_name_bytes = 1024;
inline constexpr std::size_t tau_profile_bytes = std::size_t{256} << 20;

}  // namespace caliq::limits

#pragma once

#include <cstdint>

namespace caliq {

/// The type of an attribute. The first eight are numbered like the nodes that name them in a file.
enum class Type : std::uint8_t {
  usr,
  int64,
  uint64,
  string,
  address,
  real,
  boolean,
  type,
  pointer,
  none,  ///< no value; never the type of an attribute
};

/// The bits of an attribute's properties that caliq acts on. Others are kept as they are.
namespace property {
inline constexpr std::uint32_t as_value = 1;
inline constexpr std::uint32_t skip_events = 64;
inline constexpr std::uint32_t hidden = 128;
inline constexpr std::uint32_t nested = 256;
inline constexpr std::uint32_t global = 512;
inline constexpr std::uint32_t aggregatable = 2048;
}  // namespace property

}  // namespace caliq

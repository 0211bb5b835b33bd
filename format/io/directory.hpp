#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caliq {

/// The wanted files under a directory, hidden ones aside, in natural order. A directory of TAU
/// profiles is listed itself, since it is one run.
std::vector<std::string> files_under(const std::string& directory,
                                     bool (*is_wanted)(const std::string& path));

/// Without `.gz` or `.zst`.
std::string_view without_compression(std::string_view name);

/// The numbers in "profile.0.0.0".
struct TauFileName {
  std::int64_t node = 0;
  std::int64_t context = 0;
  std::int64_t thread = 0;

  friend std::strong_ordering operator<=>(const TauFileName&, const TauFileName&) = default;
};
std::optional<TauFileName> parse_tau_file_name(std::string_view path);

/// The TAU profiles in a directory and in its MULTI__ folders.
std::vector<std::string> tau_files_in(const std::string& directory);

/// Orders runs of digits by their value: run2 before run10.
bool naturally_before(std::string_view a, std::string_view b);

}  // namespace caliq

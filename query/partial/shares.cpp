#include "query/partial/shares.hpp"

#include <algorithm>

#include "format/io/directory.hpp"

namespace caliq {
namespace {

/// Opening a file takes about as long as reading this much of one.
constexpr std::uint64_t cost_of_opening = 16 << 10;
/// The size of a folder of TAU profiles is not known.
constexpr std::uint64_t cost_of_directory = 1 << 20;
/// A part pays about this fraction for the bytes before it, where it looks for definitions.
constexpr std::uint64_t skimming_divisor = 4;

std::uint64_t cost_of(const Input& input) {
  return input.is_directory ? cost_of_directory : input.size + cost_of_opening;
}

/// Whoever has the first byte of these reads them whole, so a cut would only unbalance the shares.
bool is_indivisible(const Input& input) {
  return input.is_directory || without_compression(input.name) != input.name ||
         input.name.ends_with(".json");
}

/// Where in an input a share ends that has room for `wanted` of its cost: 0, inside, or its cost.
std::uint64_t place_cut(const Input& input, std::uint64_t wanted, std::uint64_t smallest_cut) {
  const std::uint64_t cost = cost_of(input);
  const std::uint64_t rest = cost - wanted;
  if (is_indivisible(input) || input.size <= smallest_cut) return wanted < rest ? 0 : cost;
  return rest < wanted / skimming_divisor || wanted >= input.size ? cost : wanted;
}

}  // namespace

std::vector<Share> deal(std::vector<Input> inputs, std::size_t count, std::uint64_t smallest_cut) {
  std::uint64_t total = 0;
  std::size_t first_free = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Input& input = inputs[index];
    total += cost_of(input);
    if (input.is_stream || input.file || input.content || input.name.starts_with("/dev/fd/"))
      first_free = index + 1;
  }

  std::vector<Share> shares(count);
  std::size_t share = 0;
  std::uint64_t before = 0;
  const auto end_of_share = [&] {
    return static_cast<std::uint64_t>(__uint128_t{total} * (share + 1) / count);
  };
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    Input& input = inputs[index];
    const std::uint64_t cost = cost_of(input);
    for (; index >= first_free && end_of_share() < before + cost; ++share) {
      const std::uint64_t cut =
          place_cut(input, std::max(end_of_share(), before) - before, smallest_cut);
      if (cut == cost) break;
      if (cut == input.part.begin) continue;
      shares[share].emplace_back(input).part.end = cut;
      input.part.begin = cut;
    }
    before += cost;
    shares[share].push_back(std::move(input));
  }
  return shares;
}

}  // namespace caliq

#pragma once

#include <vector>

#include "format/io/input.hpp"

namespace caliq {

using Share = std::vector<Input>;

/// Cuts the inputs, in order, into `count` stretches of about the same cost. A file of more than
/// `smallest_cut` bytes may be split between shares. What cannot be opened again by its name, such
/// as a pipe, is in the first share, with all that comes before it.
std::vector<Share> deal(std::vector<Input> inputs, std::size_t count, std::uint64_t smallest_cut);

}  // namespace caliq

#pragma once

// What the formats with columns need to know of a whole result before they print its first line.

#include <vector>

#include "query/output/formatter.hpp"

namespace caliq {

/// A shape, and the first record that has it.
struct FirstUse {
  const Shape* shape;
  std::uint32_t position;
};

std::vector<FirstUse> shapes_in(std::span<const Record> records);

/// The first definition of each name that occurs in the shapes, in order of definition.
std::vector<const Attribute*> attributes_in(std::span<const FirstUse> shapes);

}  // namespace caliq

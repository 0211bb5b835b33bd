#pragma once

// The functions that LET applies to each record. To add one, add a row to `functions()`.

#include <span>
#include <string_view>

#include "query/lookup.hpp"

namespace caliq {

struct Arguments {
  std::span<const Column> operands;  ///< none where the records lack the attribute
  Value number;                      ///< the trailing number; 1 if it was left out
  std::size_t size;
  Arena& arena;
};

struct Computed {
  Column column;                          ///< none if no record gets a value
  const std::uint8_t* present = nullptr;  ///< if set, which records do
  /// If set, which records have a value that the column's type cannot hold exactly, like the others
  /// would be; the caller computes the two kinds apart.
  const std::uint8_t* outliers = nullptr;
};

/// Whether a call ends with a number, after its attributes.
enum class Factor : std::uint8_t { none, optional, required };

struct Signature {
  std::string_view name;
  std::string_view parameters;
  std::size_t min_operands;
  std::size_t max_operands;
  Factor factor;
  std::string_view summary;
};

struct Function {
  Signature signature;
  Computed (*compute)(const Arguments& arguments);
};

std::span<const Function> functions();
std::span<const Function> operators();

}  // namespace caliq

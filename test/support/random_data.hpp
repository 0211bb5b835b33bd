#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

#include "test/support/dataset.hpp"

namespace caliq::test {

/// The same choices for the same seed, with any standard library.
class Random {
 public:
  /// `size` bounds how much is generated. A failing property is shrunk by lowering it.
  Random(std::uint64_t seed, std::size_t size) : engine_(seed), size_(size) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return bits() % limit; }
  bool one_in(std::size_t cases) { return below(cases) == 0; }

  /// From 0 to the size.
  std::size_t amount() { return below(size_ + 1); }

  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
  std::size_t size_;
};

/// Any bytes, but mostly those that an encoding has to escape.
std::string odd_text(Random& random);

/// Runs with every type, extreme values, odd names, aliases and globals. Each run has a record,
/// and no name is defined in two ways.
Dataset odd_dataset(Random& random);

/// Runs of a program, for aggregating. Records have some of: nested `region`s, the node `phase`,
/// and the values `rank`, `bytes` (uint), `delta` (int) and `time` (double, a small multiple of
/// 1/8, so that sums are exact in any order). The globals are `cluster` (a node) and `jobsize`.
Dataset profile_dataset(Random& random);

/// How `to_text` spells a dataset. The default is how Caliper would.
struct TextStyle {
  bool restarts_ids = false;  ///< each run is a file of its own, as after `cat`
  bool defines_late = false;  ///< nodes come in any order, even after the records that use them
  bool has_sparse_ids = false;
  bool has_crlf = false;
  bool has_blank_lines = false;
};

TextStyle random_style(Random& random);

/// Text .cali, from a writer that shares no code with the product's.
std::string to_text(const Dataset& data, Random& random, const TextStyle& style = {});

/// Text files of `profile_dataset`, in random styles.
std::vector<std::string> random_profiles(Random& random, std::size_t count);

/// A run long enough for several chunks, so that its globals are far ahead of most records.
std::string long_run(Random& random);

}  // namespace caliq::test

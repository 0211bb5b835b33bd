#pragma once

// The levels of a path, or of one attribute, taken as a whole. Spelling them out for each record
// would take the square of the depth.

#include <span>
#include <string>
#include <vector>

#include "format/context.hpp"
#include "format/support/arena.hpp"

namespace caliq {

/// Keeps the last chain that it saw, and pays only for where the next one differs. Results are
/// valid until the next call. It is for one thread.
class Levels {
 public:
  /// Without a name, those of the path.
  explicit Levels(Name name) : name_(name) {}

  /// Outermost first.
  std::span<const Node* const> nodes(const Shape& shape) { return follow(shape).nodes; }

  /// Joined by "/".
  std::string_view text(const Shape& shape) {
    const std::string_view joined = follow(shape).text;
    return joined.substr(joined.empty() ? 0 : 1);
  }

 private:
  struct View {
    std::span<const Node* const> nodes;
    std::string_view text;  ///< with a "/" before each level
  };

  struct Strand {
    struct Step {
      const Node* node;
      std::size_t node_count;
      std::size_t text_size;
    };

    std::vector<Step> steps;  ///< by depth
    std::vector<const Node*> nodes;
    std::string text;
  };

  View follow(const Shape& shape);
  View follow(Strand& strand, const Node* ref) const;

  Name name_;
  std::vector<Strand> strands_;  ///< one for each reference
  Strand joined_;
};

/// A sort key that stands for the text of all levels of `chain`. Only what follows can read it.
Value as_sort_key(const Node& chain);

/// Replaces such keys by their text.
void spell_chains(std::span<Value> keys, Arena& arena);

/// Replaces them by numbers in the same order, or by their text if there are keys of other kinds.
void rank_chains(std::span<Value> keys, Arena& arena);

}  // namespace caliq

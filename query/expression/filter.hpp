#pragma once

#include <vector>

#include "query/expression/predicate.hpp"
#include "query/levels.hpp"

namespace caliq {

/// A condition with its names and literals resolved.
struct Test {
  enum class Kind : std::uint8_t {
    all,       ///< all of `parts` hold
    any,       ///< one of `parts` holds
    negation,  ///< the only part does not hold
    value,     ///< some value of `name`, at any level, passes
    path,      ///< the same if the record has an attribute of that name; else its whole path passes
  };

  Kind kind = Kind::all;
  std::vector<Test> parts = {};
  Name name = {};
  Predicate predicate = {};
  bool is_computed = false;  ///< the query defines the name, so a reader knows nothing of it

  [[nodiscard]] bool is_always_true() const { return kind == Kind::all && parts.empty(); }
};

/// Which records of a segment pass a test.
struct Verdict {
  bool all = false;               ///< if there are no marks: whether all pass or none
  std::uint8_t* marks = nullptr;  ///< 1 or 0 for each record
};

/// Applies a test, on one thread. What depends on nodes alone is decided once for each node.
class Filter final : public Pruner {
 public:
  explicit Filter(const Test& test);

  Verdict evaluate(const Segment& segment, Arena& arena);

  /// Drops the records that fail.
  void apply(Batch& batch);

  bool may_match(const Shape& shape, std::span<const ValueRange> ranges,
                 const Node* inherited) override {
    return foresee(shape, ranges, inherited) != Outlook::none;
  }

 private:
  enum class Finding : std::uint8_t { absent, fails, passes };
  enum class Outlook : std::uint8_t { none, some, all };

  Finding in_chain(const Node* chain);
  Finding in_nodes(const Shape& shape);
  Finding without_own_value(const Shape& shape, const Node* inherited);
  Verdict evaluate_value(const Segment& segment, Arena& arena);
  Outlook foresee(const Shape& shape, std::span<const ValueRange> ranges, const Node* inherited);
  Outlook foresee_value(const Shape& shape, std::span<const ValueRange> ranges,
                        const Node* inherited);

  const Test* test_;
  std::vector<Filter> parts_;
  NodeMemo<Finding> findings_;
  Levels path_{Name()};
  IdTable<std::optional<Finding>> path_findings_;
};

}  // namespace caliq

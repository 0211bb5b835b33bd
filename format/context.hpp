#pragma once

// The context tree and what is built from it. A Catalog owns all of these and interns them, so
// equal content means equal address. They never change, and any thread may read them.
//
// An `id` is a dense index for per-node or per-shape tables. Ids depend on the timing of threads:
// never let one decide an order.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "format/value.hpp"

namespace caliq {

/// Interned text, compared by address.
struct Name {
  Cell cell = 0;

  explicit operator bool() const { return cell != 0; }
  [[nodiscard]] std::string_view text() const { return cell != 0 ? text_of(cell) : ""; }
  friend bool operator==(Name, Name) = default;
};

struct Node;

/// One definition of a name. Inputs may define a name in several ways; queries match by name.
struct Attribute {
  Name name;
  Name alias;  ///< from the metadata `attribute.alias`, if any
  Name unit;   ///< and `attribute.unit`
  Type type = Type::none;
  std::uint32_t properties = 0;
  std::uint32_t rank = 0;      ///< the order in which names were first defined
  const Node* node = nullptr;  ///< the defining node; its ancestors are the metadata
  Name second_name = {};       ///< the alias, unless that is reserved

  [[nodiscard]] bool is(std::uint32_t any_of) const { return (properties & any_of) != 0; }

  /// A stored alias works wherever a name does.
  [[nodiscard]] bool answers_to(Name wanted) const {
    return name == wanted || second_name == wanted;
  }

  /// Whether `metadata` is among the attributes that describe this one, the built-in ones aside.
  [[nodiscard]] bool carries(Name metadata) const;

  /// Whether it answers to, or carries, any of these.
  [[nodiscard]] bool is_meant_by(std::span<const Name> names) const {
    return std::ranges::any_of(names, [&](Name one) { return answers_to(one) || carries(one); });
  }
};

struct Node {
  const Node* parent = nullptr;
  const Attribute* attribute = nullptr;
  Value value;                         ///< has the attribute's type, or none
  const Attribute* defines = nullptr;  ///< set if this node is an attribute's definition
  std::uint32_t id = 0;
  std::uint32_t depth = 0;  ///< 1 for a root
};

/// The nodes that every file has without defining them; their ids are the same everywhere.
inline constexpr std::uint32_t builtin_nodes = 12;

inline bool is_builtin(const Attribute& attribute) {
  return attribute.node->id < builtin_nodes;
}

inline bool Attribute::carries(Name metadata) const {
  for (const Node* item = node->parent; item != nullptr; item = item->parent) {
    if (item->attribute->name == metadata && !is_builtin(*item->attribute)) return true;
  }
  return false;
}

/// Calls `define` on `node` and on all that it depends on, each after its attribute and its parent,
/// leaving out the nodes for which `is_defined` holds. That must include the built-in ones.
template <class IsDefined, class Define>
void visit_in_definition_order(const Node& node, const IsDefined& is_defined,
                               const Define& define) {
  std::vector<const Node*> waiting;  // mostly stays empty
  for (const Node* top = &node;;) {
    if (!is_defined(*top->attribute->node)) {
      waiting.push_back(std::exchange(top, top->attribute->node));
    } else if (top->parent != nullptr && !is_defined(*top->parent)) {
      waiting.push_back(std::exchange(top, top->parent));
    } else {
      if (!is_defined(*top)) define(*top);
      if (waiting.empty()) return;
      top = waiting.back();
      waiting.pop_back();
    }
  }
}

/// Everything about a record but its immediate values. Millions of records share a few shapes, so
/// whatever follows from the shape is decided once.
struct Shape {
  std::span<const Node* const> refs;          ///< each stands for itself and its ancestors
  std::span<const Attribute* const> columns;  ///< the attributes of the immediate values
  std::uint32_t id = 0;
  std::uint32_t columns_id = 0;  ///< equal for shapes with equal columns
};

/// One record: a shape, and a cell for each of its columns.
struct Record {
  const Shape* shape = nullptr;
  const Cell* cells = nullptr;

  [[nodiscard]] Value value(std::size_t slot) const {
    return {shape->columns[slot]->type, cells[slot]};
  }

  /// Calls `visit(attribute, value)` for each node value, innermost first, then each immediate.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (const Node* ref : shape->refs) {
      for (const Node* node = ref; node != nullptr; node = node->parent) {
        visit(*node->attribute, node->value);
      }
    }
    for (std::size_t slot = 0; slot < shape->columns.size(); ++slot) {
      visit(*shape->columns[slot], value(slot));
    }
  }
};

/// What is known of one execution of a program. Everything it points to lives in the catalog.
struct Run {
  Name file;       ///< where it came from; unset for a query's result
  Record globals;  ///< without a shape if there are none
};

/// In a list of records: the run of those before `position`, back to the previous end.
struct RunEnd {
  std::size_t position = 0;
  Run run;
};

/// Records on their way to a writer, in order.
struct Slice {
  std::span<const Record> records;
  std::span<const RunEnd> run_ends = {};
  std::span<const std::uint32_t> positions = {};  ///< if known: where each stood before sorting
};

}  // namespace caliq

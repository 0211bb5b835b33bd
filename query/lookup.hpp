#pragma once

// Finding values in records, with what follows from a node worked out once for that node. Each of
// these classes is for one thread.

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <vector>

#include "format/batch.hpp"
#include "format/catalog.hpp"
#include "format/support/id_table.hpp"

namespace caliq {

/// A value for each node that follows from its parent's, so that a node costs the same at any
/// depth. A root's parent has the value `T{}`.
template <class T>
class NodeMemo {
 public:
  /// `step(parents_value, node)` must be the same function in every call.
  template <class Step>
  T of(const Node* node, const Step& step) {
    for (; node != nullptr && !entries_[node->id].is_known; node = node->parent) {
      unknown_.push_back(node);
    }
    T value = node != nullptr ? entries_[node->id].value : T{};
    for (; !unknown_.empty(); unknown_.pop_back()) {
      value = step(value, *unknown_.back());
      entries_[unknown_.back()->id] = {value, true};
    }
    return value;
  }

 private:
  struct Entry {
    T value{};
    bool is_known = false;
  };

  IdTable<Entry> entries_;
  std::vector<const Node*> unknown_;
};

/// The same for chains that go on from somewhere other than the root.
template <class T>
class GraftMemo {
 public:
  template <class Step>
  T of(T start, const Node* node, const Step& step) {
    T value = start;
    for (; node != nullptr; node = node->parent) {
      if (const auto known = values_.find({start, node}); known != values_.end()) {
        value = known->second;
        break;
      }
      unknown_.push_back(node);
    }
    for (; !unknown_.empty(); unknown_.pop_back())
      values_[{start, unknown_.back()}] = value = step(value, *unknown_.back());
    return value;
  }

 private:
  boost::unordered_flat_map<std::pair<T, const Node*>, T> values_;
  std::vector<const Node*> unknown_;
};

/// The values of one attribute in a segment.
struct Column {
  Type type = Type::none;
  const Cell* cells = nullptr;

  explicit operator bool() const { return type != Type::none; }
  Value operator[](std::size_t index) const { return {type, cells[index]}; }

  static Column constant(Value value, std::size_t size, Arena& arena) {
    return value ? Column{value.type, arena.filled(size, value.cell)} : Column();
  }
};

/// Finds what a name means in a record: its first immediate value, else its innermost node value,
/// else what it inherits from its run. A real name comes before a stored alias.
class Lookup {
 public:
  /// Without a name, it finds the innermost element of the path.
  explicit Lookup(Name name) : name_(name) {}

  static constexpr std::size_t no_slot = ~std::size_t{0};
  [[nodiscard]] std::size_t slot(const Shape& shape) const;

  const Node* node(const Shape& shape, const Node* inherited);

  /// Whether records of this shape have the name without inheriting it.
  bool is_own(const Shape& shape) {
    return slot(shape) != no_slot || node(shape, nullptr) != nullptr;
  }

  Column column(const Segment& segment, Arena& arena);

 private:
  [[nodiscard]] bool matches(const Attribute& attribute) const {
    return name_ ? attribute.answers_to(name_) : attribute.is(property::nested);
  }

  Name name_;
  NodeMemo<const Node*> nearest_;
};

inline bool is_of_path(const Attribute& attribute) {
  return attribute.is(property::nested);
}

inline bool is_beside_path(const Attribute& attribute) {
  return !is_of_path(attribute);
}

/// Makes the chain of just those nodes of a record whose attributes pass a test. Where a record
/// has several references, the later ones are the outer ones, as in Caliper.
class Projection {
 public:
  Projection(Catalog& catalog, std::function<bool(const Attribute&)> keeps)
      : catalog_(catalog), keeps_(std::move(keeps)) {}

  const Node* of(const Shape& shape);
  const Node* of(const Node* ref);

 private:
  Catalog& catalog_;
  std::function<bool(const Attribute&)> keeps_;
  NodeMemo<const Node*> chains_;
  GraftMemo<const Node*> grafts_;
};

/// A chain's nodes, outermost first.
std::vector<const Node*> levels_of(const Node* chain);

}  // namespace caliq

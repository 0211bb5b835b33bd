#pragma once

#include <array>
#include <string>

#include "query/lookup.hpp"

namespace caliq {

/// How an attribute that the query creates is labelled, from AS and UNIT.
struct Labels {
  std::string alias;
  std::string unit;
};

/// Gives segments one more immediate value, in place of any with its name. It is for one thread.
class ColumnAdder {
 public:
  ColumnAdder(Catalog& catalog, Name name, Labels labels)
      : catalog_(catalog), name_(name), labels_(std::move(labels)) {}

  Segment add(Segment segment, Column column, Arena& arena);

 private:
  struct Extension {
    Type type = Type::none;
    const Shape* shape = nullptr;
  };

  const Shape* extend(const Shape& shape, Type type);

  Catalog& catalog_;
  Name name_;
  Labels labels_;
  IdTable<Extension> extensions_;  ///< by shape
  /// By list of columns and type: a shape with the extended list.
  IdTable<std::array<const Shape*, static_cast<std::size_t>(Type::none)>> models_;
};

}  // namespace caliq

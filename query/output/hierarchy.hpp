#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/support/intern_table.hpp"
#include "query/lookup.hpp"

namespace caliq {

/// A tree of labels, numbered from 1 in the order in which they are first asked for. 0 is the root.
class Hierarchy {
 public:
  struct Label {
    std::uint32_t parent;
    Name kind;  ///< labels of two kinds are different even with the same text
    std::string text;
  };

  /// Reads some of the attributes of records as a way down from the root.
  class Route {
   public:
    /// `kind_of` gives no name for an attribute that is not part of the route.
    Route(Hierarchy& hierarchy, std::function<Name(const Attribute&)> kind_of,
          std::string (*spell)(Value))
        : hierarchy_(hierarchy), kind_of_(std::move(kind_of)), spell_(spell) {}

    /// Immediate values are outermost, then later references before earlier ones.
    std::uint32_t follow(Record record);

   private:
    std::uint32_t step(std::uint32_t from, const Attribute& attribute, Value value);

    Hierarchy& hierarchy_;
    std::function<Name(const Attribute&)> kind_of_;
    std::string (*spell_)(Value);
    NodeMemo<std::uint32_t> from_root_;
    GraftMemo<std::uint32_t> from_label_;
    IdTable<std::optional<std::uint32_t>> by_shape_;
  };

  [[nodiscard]] const std::vector<Label>& labels() const { return labels_; }

 private:
  std::uint32_t child(std::uint32_t parent, Name kind, std::string text);

  std::vector<Label> labels_{{0, {}, {}}};
  InternTable<std::uint32_t> index_;
};

}  // namespace caliq

#pragma once

#include <vector>

#include "format/catalog.hpp"
#include "format/compact/wire.hpp"
#include "format/sieve.hpp"

namespace caliq::compact {

/// A value whose attribute, and so whose type, is not yet known.
struct WireValue {
  enum class Kind : std::uint8_t { none, number, text };

  Kind kind = Kind::none;
  Cell number = 0;
  std::string_view text;

  /// Tags and payloads may be one stream, or two so that each compresses better.
  static void put(Value value, Buffer& tags, Buffer& payloads);
  static WireValue parse(WireReader& tags, WireReader& payloads);

  /// Throws if it does not suit the attribute. Text goes to the catalog.
  [[nodiscard]] Value as_value_of(const Attribute& attribute, Catalog::Editor& editor) const;
};

/// Throws if no value of this type has these bits.
void check_cell(Type type, Cell cell);

/// Numbers the nodes that a block uses, each after those that it depends on.
class NodeTableWriter {
 public:
  std::uint32_t id_of(const Node& node);

  /// Writes the nodes that were numbered since the last call.
  void put(Buffer& out);

  void clear();

 private:
  std::uint32_t known_id(const Node& node);

  IdTable<std::uint32_t> ids_;  ///< by the catalog's id; 0 if it has none here
  std::vector<const Node*> numbered_;
  std::size_t written_ = 0;  ///< of those
};

/// A table that was read, but not yet resolved.
class NodeTable {
 public:
  NodeTable() = default;
  NodeTable(WireReader& in, std::uint32_t first_id);

  [[nodiscard]] std::uint32_t end_id() const {
    return first_id_ + static_cast<std::uint32_t>(nodes_.size());
  }

  /// Appends its nodes to `nodes`, which are indexed by id.
  void bind(Catalog::Editor& editor, NodeSieve& sieve, std::vector<SiftedNode>& nodes) const;

 private:
  struct WireNode {
    std::uint32_t attribute;
    std::uint32_t distance_to_parent;  ///< 0 for a root
    WireValue value;
  };

  std::uint32_t first_id_ = builtin_nodes;
  std::vector<WireNode> nodes_;
};

/// The attribute that a node defines; throws if it defines none.
const Attribute& attribute_of(const Node* node);
inline const Attribute& attribute_of(SiftedNode node) {
  return attribute_of(node.whole);
}

}  // namespace caliq::compact

#pragma once

#include <string>

#include "query/lookup.hpp"

namespace caliq {

/// Gives paths as chains of text under the attribute `label`, so that those with the same labels
/// are the same node. A path costs the same at any depth. It is for one thread.
class PathLabels {
 public:
  PathLabels(Catalog& catalog, const Attribute& label, std::string (*spell)(Value))
      : catalog_(catalog), label_(label), spell_(spell), paths_(catalog, is_of_path) {}

  /// Null for records outside any region.
  const Node* of(const Shape& shape) {
    return labels_.of(paths_.of(shape), [&](const Node* above, const Node& node) {
      return catalog_.edit().text_node(above, label_, spell_(node.value));
    });
  }

 private:
  Catalog& catalog_;
  const Attribute& label_;
  std::string (*spell_)(Value);
  Projection paths_;
  NodeMemo<const Node*> labels_;
};

}  // namespace caliq

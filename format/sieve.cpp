#include "format/sieve.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace caliq {
namespace {

/// A node outside the catalog. Only the catalog's editor may touch `interned`.
struct DraftNode : Node {
  mutable const Node* interned = nullptr;
};

const DraftNode& as_draft(const Node* node) {
  return *static_cast<const DraftNode*>(node);  // NOLINT(*-static-cast-downcast)
}

}  // namespace

inline bool NodeSieve::keeps(const Attribute& attribute) {
  if (attribute.is(property::nested)) return true;
  if (&attribute != last_attribute_) last_verdict_ = verdict_on(attribute);
  last_attribute_ = &attribute;
  return last_verdict_;
}

bool NodeSieve::verdict_on(const Attribute& attribute) {
  const auto [verdict, is_new] = verdicts_.try_emplace(&attribute);
  if (is_new)
    verdict->second =
        attribute.is_meant_by(*request_.context) || attribute.is_meant_by(request_.columns);
  return verdict->second;
}

SiftedNode NodeSieve::add(Catalog::Editor& editor, SiftedNode parent, const Attribute& attribute,
                          Value value, std::string_view text) {
  const bool holds_text = is_text(attribute.type);
  const auto under = [&](const Node* above) {
    return holds_text ? editor.text_node(above, attribute, text)
                      : editor.node(above, attribute, value);
  };
  // Definitions and globals are needed whole.
  if (!request_.context || is_builtin(attribute) || attribute.is(property::global)) {
    const Node* node = under(interned(editor, parent.whole));
    return {node, node};
  }
  const bool is_kept = keeps(attribute);
  const Node* kept = is_kept ? under(parent.kept) : parent.kept;
  if (is_kept && parent.kept == parent.whole) return {kept, kept};
  if (before_drafts_ > 0 && !is_draft(parent.whole)) {
    --before_drafts_;
    return {under(parent.whole), kept};
  }
  if (holds_text) value = is_kept ? kept->value : Value{attribute.type, store_text(arena_, text)};
  const std::uint32_t depth = depth_under(parent.whole);
  return {new (arena_.allocate<DraftNode>(1))
              DraftNode{{parent.whole, &attribute, value, nullptr, draft_id, depth}},
          kept};
}

const Node* interned(Catalog::Editor& editor, const Node* whole) {
  if (!NodeSieve::is_draft(whole)) return whole;
  boost::container::small_vector<const DraftNode*, 8> drafts;
  const Node* node = whole;
  for (; NodeSieve::is_draft(node) && as_draft(node).interned == nullptr; node = node->parent)
    drafts.push_back(&as_draft(node));
  if (NodeSieve::is_draft(node)) node = as_draft(node).interned;
  for (; !drafts.empty(); drafts.pop_back()) {
    const DraftNode& draft = *drafts.back();
    draft.interned = node = editor.node(node, *draft.attribute, draft.value);
  }
  return node;
}

const Shape& ShapeCompleter::complete(const SiftedShape& sifted) {
  for (const Node*& ref : sifted.whole_refs) {
    if (NodeSieve::is_draft(ref)) ref = interned(editor(), ref);
  }
  return makes_transient_ ? transient(sifted)
                          : editor().shape_like(*sifted.shape, sifted.whole_refs);
}

}  // namespace caliq

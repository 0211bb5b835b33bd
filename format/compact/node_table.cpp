#include "format/compact/node_table.hpp"

namespace caliq::compact {
namespace {

constexpr std::uint64_t first_text_tag = 2;

}  // namespace

void WireValue::put(Value value, Buffer& tags, Buffer& payloads) {
  if (is_text(value.type)) {
    put_varint(tags, first_text_tag + value.text().size());
    payloads.append(value.text());
  } else {
    put_varint(tags, value ? 1 : 0);
    if (value) put_varint(tags, zigzag(value.cell));
  }
}

WireValue WireValue::parse(WireReader& tags, WireReader& payloads) {
  const std::uint64_t tag = tags.varint();
  if (tag >= first_text_tag) return {Kind::text, 0, payloads.bytes(tag - first_text_tag)};
  return tag == 0 ? WireValue() : WireValue{Kind::number, unzigzag(tags.varint()), {}};
}

Value WireValue::as_value_of(const Attribute& attribute, Catalog::Editor& editor) const {
  if (is_text(attribute.type) != (kind == Kind::text))
    malformed("a value is not of its attribute's type");
  if (kind == Kind::none) return {};
  check_cell(attribute.type, number);
  return {attribute.type, kind == Kind::text ? editor.name(text).cell : number};
}

void check_cell(Type type, Cell cell) {
  if ((type == Type::boolean && cell > 1) ||
      (type == Type::type && cell > static_cast<Cell>(Type::none))) {
    malformed("a value is not of its attribute's type");
  }
}

std::uint32_t NodeTableWriter::known_id(const Node& node) {
  return node.id < builtin_nodes ? node.id : ids_[node.id];
}

std::uint32_t NodeTableWriter::id_of(const Node& node) {
  const auto is_known = [&](const Node& other) {
    return other.id < builtin_nodes || ids_[other.id] != 0;
  };
  if (!is_known(node)) {
    visit_in_definition_order(node, is_known, [&](const Node& other) {
      ids_[other.id] = builtin_nodes + static_cast<std::uint32_t>(numbered_.size());
      numbered_.push_back(&other);
    });
  }
  return known_id(node);
}

void NodeTableWriter::put(Buffer& out) {
  if (builtin_nodes + numbered_.size() > most_nodes)
    throw Error("the records of one block use too many nodes");
  const auto unwritten = std::span(numbered_).subspan(std::exchange(written_, numbered_.size()));
  Buffer texts;
  Buffer values;
  for (const Node* node : unwritten) WireValue::put(node->value, values, texts);
  put_text(out, texts.view());
  put_varint(out, unwritten.size());
  for (const Node* node : unwritten) put_varint(out, known_id(*node->attribute->node));
  for (const Node* node : unwritten)
    put_varint(out, node->parent != nullptr ? known_id(*node) - known_id(*node->parent) : 0);
  out.append(values.view());
}

void NodeTableWriter::clear() {
  for (const Node* node : numbered_) ids_[node->id] = 0;
  numbered_.clear();
  written_ = 0;
}

NodeTable::NodeTable(WireReader& in, std::uint32_t first_id) : first_id_(first_id) {
  WireReader texts(in.text());
  nodes_.resize(in.count(most_nodes - first_id, "the number of nodes"));
  std::uint32_t id = first_id;
  for (WireNode& node : nodes_) node.attribute = in.below(id++, "a node's attribute");
  id = first_id;
  for (WireNode& node : nodes_) node.distance_to_parent = in.at_most(id++, "a node's parent");
  for (WireNode& node : nodes_) node.value = WireValue::parse(in, texts);
}

void NodeTable::bind(Catalog::Editor& editor, NodeSieve& sieve,
                     std::vector<SiftedNode>& nodes) const {
  nodes.reserve(end_id());
  for (const auto& [attribute_id, distance, value] : nodes_) {
    const Attribute& attribute = attribute_of(nodes[attribute_id]);
    const SiftedNode parent = distance > 0 ? nodes[nodes.size() - distance] : SiftedNode();
    const bool holds_text = is_text(attribute.type) && value.kind == WireValue::Kind::text;
    const Value number = holds_text ? Value() : value.as_value_of(attribute, editor);
    nodes.push_back(sieve.add(editor, parent, attribute, number, value.text));
  }
}

const Attribute& attribute_of(const Node* node) {
  if (node->defines == nullptr) malformed("a node that is used as an attribute is none");
  return *node->defines;
}

}  // namespace caliq::compact

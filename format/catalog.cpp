#include "format/catalog.hpp"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <caliq/error.hpp>

#include "format/limits.hpp"
#include "format/support/anchored_table.hpp"
#include "format/support/arena.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"
#include "format/support/lists.hpp"

namespace caliq {

namespace {

constexpr std::uint32_t first_last_rank = 1U << 31;

std::uint32_t anchor_of(const Node* node) {
  return node != nullptr ? node->id + 1 : 0;
}

}  // namespace

std::uint32_t depth_under(const Node* parent) {
  const std::uint32_t depth = parent != nullptr ? parent->depth + 1 : 1;
  if (depth > limits::nesting_depth)
    throw Error(fill_in("nodes are nested more than {} deep", limits::nesting_depth));
  return depth;
}

struct Catalog::Tables {
  Arena arena{std::size_t{64} << 10};
  InternTable<Cell> texts;
  AnchoredTable<const Node*> nodes;        ///< by parent
  InternTable<const Shape*> column_lists;  ///< of which only the columns count
  AnchoredTable<const Shape*> shapes;      ///< by their latest node
  std::vector<const Attribute*> attributes;
  boost::unordered_flat_map<Cell, std::uint32_t> ranks;
  boost::unordered_flat_map<const Attribute*, Cell> highest_cells;
  std::uint32_t next_last_rank = first_last_rank;

  std::array<const Node*, builtin_nodes> builtins{};
  Attribute name_attribute;
  Attribute type_attribute;
  Attribute properties_attribute;
  const Attribute* alias_attribute = nullptr;
  const Attribute* unit_attribute = nullptr;
  std::vector<Name> reserved;
  Name alias_name;
  Name unit_name;

  Cell intern_text(std::string_view text, std::uint64_t hash) {
    return texts.intern(
        hash, [&](Cell stored) { return text_of(stored) == text; },
        [&] { return store_text(arena, text); });
  }

  /// Whether it is above the cell of every node of this attribute so far.
  bool is_highest(const Attribute& attribute, Cell cell) {
    Cell& highest = highest_cells[&attribute];
    return std::exchange(highest, std::max(highest, cell)) < cell;
  }

  [[nodiscard]] const Node* type_node(Type type) const {
    return builtins.at(type == Type::pointer ? pointer_type_id : static_cast<std::size_t>(type));
  }

  const Node* add_node(const Node* parent, const Attribute& attribute, Value value) {
    const std::uint32_t depth = depth_under(parent);
    Node* node = arena.make(
        Node{parent, &attribute, value, nullptr, static_cast<std::uint32_t>(nodes.size()), depth});
    if (&attribute == &name_attribute) node->defines = define_attribute(*node);
    return node;
  }

  const Attribute* define_attribute(const Node& node) {
    const Attribute described = describe(node);
    Attribute* attribute = node.id == name_attribute_id         ? &name_attribute
                           : node.id == type_attribute_id       ? &type_attribute
                           : node.id == properties_attribute_id ? &properties_attribute
                                                                : arena.make(described);
    *attribute = described;
    if (!std::ranges::contains(reserved, described.alias)) attribute->second_name = described.alias;
    const auto next_rank = static_cast<std::uint32_t>(ranks.size());
    attribute->rank = ranks.try_emplace(described.name.cell, next_rank).first->second;
    attributes.push_back(attribute);
    return attribute;
  }

  /// Where ancestors disagree, the nearest wins.
  [[nodiscard]] Attribute describe(const Node& node) const {
    if (node.depth > limits::attribute_metadata) {
      throw Error(
          fill_in("an attribute has more than {} items of metadata", limits::attribute_metadata));
    }
    Attribute attribute{.name = {node.value.cell}, .alias = {}, .unit = {}, .node = &node};
    bool has_properties = false;
    for (const Node* above = node.parent; above != nullptr; above = above->parent) {
      if (!above->value) continue;
      if (above->attribute == &type_attribute && attribute.type == Type::none) {
        attribute.type = static_cast<Type>(above->value.cell);
      } else if (above->attribute == &properties_attribute && !has_properties) {
        attribute.properties = static_cast<std::uint32_t>(above->value.cell);
        has_properties = true;
      } else if (is_text(above->value.type) && !above->value.text().empty()) {
        if (above->attribute->name == alias_name && !attribute.alias)
          attribute.alias = {above->value.cell};
        if (above->attribute->name == unit_name && !attribute.unit)
          attribute.unit = {above->value.cell};
      }
    }
    if (attribute.type == Type::none) {
      throw Error(fill_in("attribute \"{}\" has no type", attribute.name.text()));
    }
    return attribute;
  }
};

Catalog::Catalog() : tables_(std::make_unique<Tables>()), builtins_(tables_->builtins) {
  Tables& tables = *tables_;
  Editor editor = edit();
  tables.alias_name = editor.name("attribute.alias");
  tables.unit_name = editor.name("attribute.unit");
  tables.name_attribute.type = Type::string;
  const auto add_type = [&](std::size_t id, Type type) {
    const Value value{Type::type, static_cast<Cell>(type)};
    tables.builtins.at(id) = editor.node(nullptr, tables.type_attribute, value);
  };
  const auto add_attribute = [&](std::size_t id, Type type, std::string_view name) {
    tables.builtins.at(id) = editor.text_node(tables.type_node(type), tables.name_attribute, name);
  };
  for (std::size_t id = 0; id < name_attribute_id; ++id) add_type(id, static_cast<Type>(id));
  add_attribute(name_attribute_id, Type::string, "cali.attribute.name");
  add_attribute(type_attribute_id, Type::type, "cali.attribute.type");
  add_attribute(properties_attribute_id, Type::int64, "cali.attribute.prop");
  add_type(pointer_type_id, Type::pointer);
  tables.alias_attribute =
      &editor.attribute({"attribute.alias", Type::string, property::skip_events});
  tables.unit_attribute =
      &editor.attribute({"attribute.unit", Type::string, property::skip_events});
}

Catalog::~Catalog() = default;

Name Catalog::Editor::name(std::string_view text) {
  return {tables_.intern_text(text, hash_bytes(text))};
}

Value Catalog::Editor::keep(Value value) {
  return is_text(value.type) ? Value{value.type, name(value.text()).cell} : value;
}

Record Catalog::Editor::keep(Record record) {
  const std::size_t count = record.shape->columns.size();
  Cell* cells = tables_.arena.allocate<Cell>(count);
  for (std::size_t slot = 0; slot < count; ++slot) cells[slot] = keep(record.value(slot)).cell;
  return {record.shape, cells};
}

const Node* Catalog::Editor::node(const Node* parent, const Attribute& attribute, Value value) {
  if (is_text(attribute.type)) return text_node(parent, attribute, value ? value.text() : "");
  const std::uint64_t hash = mix(mix(mix(hash_seed, parent), &attribute), value.cell);
  const auto make = [&] { return tables_.add_node(parent, attribute, value); };
  // A counter in the context tree has a new node for each record, and need not search for it.
  if (tables_.is_highest(attribute, value.cell))
    return tables_.nodes.add(anchor_of(parent), hash, make());
  const auto matches = [&](const Node* node) {
    return node->parent == parent && node->attribute == &attribute && node->value == value;
  };
  return tables_.nodes.intern(anchor_of(parent), hash, matches, make);
}

const Node* Catalog::Editor::text_node(const Node* parent, const Attribute& attribute,
                                       std::string_view text) {
  const std::uint64_t text_hash = hash_bytes(text);
  return tables_.nodes.intern(
      anchor_of(parent), mix(mix(text_hash, parent), &attribute),
      [&](const Node* node) {
        return node->parent == parent && node->attribute == &attribute &&
               node->value.text() == text;
      },
      [&] {
        const Value value{attribute.type, tables_.intern_text(text, text_hash)};
        return tables_.add_node(parent, attribute, value);
      });
}

const Attribute& Catalog::Editor::attribute(const AttributeSpec& spec) {
  const Node* above = tables_.type_node(spec.type);
  if (!spec.unit.empty()) above = text_node(above, *tables_.unit_attribute, spec.unit);
  if (!spec.alias.empty()) above = text_node(above, *tables_.alias_attribute, spec.alias);
  above = node(above, tables_.properties_attribute, Value::of(std::int64_t{spec.properties}));
  return *text_node(above, tables_.name_attribute, spec.name)->defines;
}

const Attribute& Catalog::Editor::variant_of(const Attribute& model, Type type,
                                             std::uint32_t properties) {
  if (type == model.type && properties == model.properties) return model;
  std::vector<const Node*> metadata;
  for (const Node* item = model.node->parent; item != nullptr; item = item->parent) {
    if (!is_builtin(*item->attribute)) metadata.push_back(item);
  }
  const Node* above = tables_.type_node(type);
  for (auto item = metadata.rbegin(); item != metadata.rend(); ++item) {
    above = node(above, *(*item)->attribute, (*item)->value);
  }
  above = node(above, tables_.properties_attribute, Value::of(std::int64_t{properties}));
  return *text_node(above, tables_.name_attribute, model.name.text())->defines;
}

const Shape& Catalog::Editor::shape(std::span<const Node* const> refs,
                                    std::span<const Attribute* const> columns) {
  const Shape* model = tables_.column_lists.intern(
      hash_words(columns), [&](const Shape* other) { return same_items(columns, other->columns); },
      [&] {
        const auto id = static_cast<std::uint32_t>(tables_.column_lists.size());
        return tables_.arena.make(Shape{{}, tables_.arena.copy(columns), 0, id});
      });
  return shape_like(*model, refs);
}

const Shape& Catalog::Editor::shape_like(const Shape& model, std::span<const Node* const> refs) {
  std::uint32_t anchor = 0;
  for (const Node* ref : refs) anchor = std::max(anchor, anchor_of(ref));
  return *tables_.shapes.intern(
      anchor, hash_words(refs, mix(hash_seed, model.columns_id)),
      [&](const Shape* other) {
        return other->columns_id == model.columns_id && same_items(refs, other->refs);
      },
      [&] {
        if (refs.size() + model.columns.size() > limits::entries_per_record) {
          throw Error(fill_in("a record has more than {} entries", limits::entries_per_record));
        }
        const auto id = static_cast<std::uint32_t>(tables_.shapes.size());
        return tables_.arena.make(
            Shape{tables_.arena.copy(refs), model.columns, id, model.columns_id});
      });
}

void Catalog::Editor::reserve(Name name) {
  if (!std::ranges::contains(tables_.reserved, name)) tables_.reserved.push_back(name);
}

void Catalog::Editor::rank_last(Name name) {
  tables_.ranks.try_emplace(name.cell, tables_.next_last_rank++);
}

std::span<const Attribute* const> Catalog::Editor::definitions() const {
  return tables_.attributes;
}

std::vector<const Attribute*> Catalog::Editor::attributes() const {
  std::vector<const Attribute*> sorted = tables_.attributes;
  // Threads define a query's own attributes in any order, so the type decides among those.
  const auto key = [](const Attribute* attribute) {
    const Type tie = attribute->rank >= first_last_rank ? attribute->type : Type::none;
    return std::pair(attribute->name.text(), tie);
  };
  std::ranges::stable_sort(sorted, [&](auto* a, auto* b) { return key(a) < key(b); });
  const auto same_name = [](auto* a, auto* b) { return a->name == b->name; };
  sorted.erase(std::ranges::unique(sorted, same_name).begin(), sorted.end());
  return sorted;
}

}  // namespace caliq

#pragma once

#include <string>
#include <vector>

#include "format/context.hpp"
#include "query/lookup.hpp"

namespace caliq {

/// An entry of the SELECT list.
struct Shown {
  Name name;
  std::string alias = {};
  bool is_path = false;

  [[nodiscard]] std::string_view title() const {
    return !alias.empty() ? alias : is_path ? "path" : name.text();
  }
};

/// What a query asks to see.
struct Selection {
  bool shows_all = true;  ///< then `items` only give aliases, and perhaps the path
  bool has_star = false;
  std::vector<Shown> items;
  std::vector<Name> excluded;

  bool is_aggregated = false;
  std::vector<Name> results;  ///< the attributes that aggregation adds, helpers included

  [[nodiscard]] const Shown* find(const Attribute& attribute) const;
  [[nodiscard]] const Shown* path() const;
  [[nodiscard]] bool excludes(const Attribute& attribute) const;

  /// Whether `shows_all` covers it, in a format that leaves out hidden and global attributes.
  [[nodiscard]] bool shows_unasked(const Attribute& attribute) const {
    return shows_all && !attribute.is(property::hidden | property::global) && !excludes(attribute);
  }

  /// The query's alias, else the stored one, else the name.
  [[nodiscard]] std::string_view title_of(const Attribute& attribute) const;
};

/// What the records of one shape hold under one name: an immediate value, or nodes.
struct Field {
  const Attribute* attribute = nullptr;
  std::size_t slot = Lookup::no_slot;
  std::vector<const Node*> levels = {};  ///< outermost first
  std::size_t ref = 0;                   ///< the first reference with one of them

  [[nodiscard]] bool is_immediate() const { return slot != Lookup::no_slot; }

  /// The levels as `spell` writes them, joined by "/".
  [[nodiscard]] std::string text(std::string (*spell)(Value) = to_string) const;
};

/// Node fields in order of reference, innermost first, then each immediate value. In aggregated
/// records the keys that are immediate come first of all, as in Caliper.
std::vector<Field> fields_of(const Shape& shape, const Selection& selection = {});

/// The field that a name means, by the rules of Lookup; or null.
const Field* find_field(const std::vector<Field>& fields, Name name);

/// The nested nodes of a record, as one field; without levels if there are none.
Field path_of(const Shape& shape);

/// A run's globals as names and text, in order of definition.
std::vector<std::pair<std::string_view, std::string>> globals_as_text(Record globals);

}  // namespace caliq

#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "format/context.hpp"

namespace caliq {

/// An attribute, spelled out.
struct AttributeSpec {
  std::string_view name;
  Type type = Type::string;
  std::uint32_t properties = 0;
  std::string_view alias = {};
  std::string_view unit = {};
};

/// The depth of a child of `parent`, which may be null. Throws an Error past the limit.
std::uint32_t depth_under(const Node* parent);

/// Owns the names, nodes, attributes and shapes of all inputs of a job, each stored once. What it
/// returns stays valid and unchanged for its lifetime. Adding goes through an Editor.
class Catalog {
  struct Tables;

 public:
  static constexpr std::uint32_t name_attribute_id = 8;
  static constexpr std::uint32_t type_attribute_id = 9;
  static constexpr std::uint32_t properties_attribute_id = 10;
  static constexpr std::uint32_t pointer_type_id = 11;

  /// Exclusive access, for as long as it lives. Methods throw an Error without a location if a
  /// definition is invalid or past a limit.
  class Editor {
   public:
    Name name(std::string_view text);

    /// The value itself, with text moved into the catalog.
    Value keep(Value value);
    Record keep(Record record);

    const Node* node(const Node* parent, const Attribute& attribute, Value value);
    const Node* text_node(const Node* parent, const Attribute& attribute, std::string_view text);
    const Attribute& attribute(const AttributeSpec& spec);

    /// An attribute like `model`, metadata included, with another type or other properties.
    const Attribute& variant_of(const Attribute& model, Type type, std::uint32_t properties);

    const Shape& shape(std::span<const Node* const> refs,
                       std::span<const Attribute* const> columns);

    /// The same for the columns of `model`, which is quicker.
    const Shape& shape_like(const Shape& model, std::span<const Node* const> refs);

    /// From now on, an attribute with this alias does not answer to it.
    void reserve(Name name);

    /// Ranks `name` after every name that an input defines, and after earlier calls.
    void rank_last(Name name);

    /// Every definition so far, in the order in which they came. Valid until the next one.
    [[nodiscard]] std::span<const Attribute* const> definitions() const;

    /// One definition of each name so far, sorted by name.
    [[nodiscard]] std::vector<const Attribute*> attributes() const;

   private:
    friend class Catalog;
    explicit Editor(Catalog& catalog) : lock_(catalog.mutex_), tables_(*catalog.tables_) {}

    std::unique_lock<std::mutex> lock_;
    Tables& tables_;
  };

  Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  Editor edit() { return Editor(*this); }

  [[nodiscard]] const Node& builtin(std::size_t id) const { return *builtins_[id]; }

 private:
  std::mutex mutex_;
  std::unique_ptr<Tables> tables_;
  std::span<const Node* const> builtins_;
};

}  // namespace caliq

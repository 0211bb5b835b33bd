#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "format/support/arena.hpp"
#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"
#include "recorder/core/name_head.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {

/// A region, as reached through the regions around it. Only the hints ever change, and only the
/// thread that owns the path looks at those.
struct Path {
  const Path* parent = nullptr;  ///< null for a root
  /// An address that is known to hold the name for good; `name` until a literal has been seen.
  mutable const char* literal = "";
  std::uint32_t key_id = 0xfefefefe;  ///< in a root, no id that a program could come by
  bool follows_main = false;          ///< it is an outermost region of a worker
  std::uint32_t id = 0;
  std::uint32_t depth = 0;  ///< 0 for a root
  const char* name = "";
  const Key* key = nullptr;
  /// The whole path in the catalog. A worker's root has the path that it hangs under.
  const Node* node = nullptr;
  /// The last address of its name that was no literal.
  mutable const char* variable = nullptr;
  NameHead head = {};
  /// The name, with as many blanks after it as Fortran has been seen to give.
  mutable std::string_view padded = {};

  [[nodiscard, gnu::always_inline]] bool is_named(const char* text) const {
    return head.is_whole() ? head == NameHead(text) : std::strcmp(name, text) == 0;
  }
  /// Only where the key's values are text.
  [[nodiscard]] bool is_named(std::string_view text) const { return node->value.text() == text; }

  /// False may only mean that `padded` is too short.
  [[nodiscard]] bool is_padded_as(std::string_view text) const {
    return text.size() >= node->value.text().size() && padded.starts_with(text);
  }

  /// What a record made here carries.
  [[nodiscard]] const Node* own_node() const { return depth > 0 ? node : nullptr; }
};

/// The paths that one thread has taken.
class PathTree {
 public:
  explicit PathTree(bool is_worker) : is_worker_(is_worker) {}

  /// The child that this address named last time, if it is still remembered. The text there may
  /// have changed since, unless the address is the child's `literal`.
  [[nodiscard]] const Path* guess(const Path* parent, std::uint32_t key_id,
                                  const char* name) const {
    const Path* path = guesses_[slot(parent, name)];
    return is_child(path, parent, key_id) ? path : nullptr;
  }

  /// A child that exists, or null. These take no lock and allocate nothing.
  const Path* find(const Path* parent, std::uint32_t key_id, std::string_view name);
  [[gnu::always_inline]] const Path* find(const Path* parent, std::uint32_t key_id,
                                          const char* name) {
    // Long names often begin alike, and are seldom built anew: their addresses say more.
    const Path* last = guess(parent, key_id, name);
    if (last != nullptr && !last->head.is_whole() && last->variable == name && last->is_named(name))
      return last;
    const NameHead head(name);
    const Path* path = by_head_[slot(parent, head)];
    if (is_child(path, parent, key_id) && path->variable == name && path->head == head &&
        head.is_whole()) [[likely]]
      return path;
    return find_slowly(parent, key_id, name, head);
  }

  /// `value` has the key's type; text is in the catalog.
  const Path* child(const Path* parent, const Key& key, Value value);

  /// Makes the `padded` of a path with a text at least so long.
  void pad(const Path& path, std::size_t size);

  const Path* root(const Node* anchor);

 private:
  static constexpr unsigned slot_bits = 11;

  static std::size_t slot(const Path* parent, const char* name) {
    const std::uintptr_t both =
        (reinterpret_cast<std::uintptr_t>(parent) << 20) + reinterpret_cast<std::uintptr_t>(name);
    return both * 0x9e3779b97f4a7c15U >> (64 - slot_bits);
  }

  static std::size_t slot(const Path* parent, NameHead head) {
    return mix(mix(head.words[0], parent), head.words[1]) >> (64 - slot_bits);
  }

  static bool is_child(const Path* path, const Path* parent, std::uint32_t key_id) {
    return path != nullptr && path->parent == parent && path->key_id == key_id;
  }

  const Path* find_slowly(const Path* parent, std::uint32_t key_id, const char* name,
                          NameHead head);

  template <class Text>
  const Path* search(const Path* parent, std::uint32_t key_id, Text name, NameHead head);

  /// Two caches of children: by the address of the name, and by its first bytes.
  std::array<const Path*, std::size_t{1} << slot_bits> guesses_{};
  std::array<const Path*, std::size_t{1} << slot_bits> by_head_{};
  InternTable<const Path*> paths_;
  Arena arena_;
  bool is_worker_;
};

}  // namespace caliq::recorder

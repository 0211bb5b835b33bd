#include "recorder/core/path_tree.hpp"

#include <bit>

#include "recorder/core/program_image.hpp"

namespace caliq::recorder {
namespace {

std::uint64_t hash_of(const Path* parent, std::uint32_t key_id, std::string_view name) {
  return mix(hash_bytes(name) + key_id, parent);
}

}  // namespace

template <class Text>
const Path* PathTree::search(const Path* parent, std::uint32_t key_id, Text name, NameHead head) {
  const Path*& similar = by_head_[slot(parent, head)];
  if (is_child(similar, parent, key_id) && similar->is_named(name)) return similar;
  const std::string_view text = name;
  return similar = paths_.find(hash_of(parent, key_id, text), [&](const Path* known) {
    return is_child(known, parent, key_id) && known->is_named(text);
  });
}

const Path* PathTree::find(const Path* parent, std::uint32_t key_id, std::string_view name) {
  return guesses_[slot(parent, name.data())] = search(parent, key_id, name, NameHead(name));
}

const Path* PathTree::find_slowly(const Path* parent, std::uint32_t key_id, const char* name,
                                  NameHead head) {
  const Path* path = search(parent, key_id, name, head);
  if (path != nullptr) (is_literal(name) ? path->literal : path->variable) = name;
  return guesses_[slot(parent, name)] = path;
}

const Path* PathTree::child(const Path* parent, const Key& key, Value value) {
  const std::uint64_t hash = is_text(value.type) ? hash_of(parent, key.id, value.text())
                                                 : mix(mix(value.cell, parent), &key);
  return paths_.intern(
      hash,
      [&](const Path* known) {
        return known->parent == parent && known->key == &key && known->node->value == value;
      },
      [&] {
        const std::string text = to_string(value);
        const char* name = arena_.copy(std::span(text.c_str(), text.size() + 1)).data();
        const Node* node = registry().catalog.edit().node(parent->node, *key.attribute, value);
        return arena_.make(Path{parent, name, key.id, is_worker_ && parent->depth == 0,
                                static_cast<std::uint32_t>(paths_.size()), parent->depth + 1, name,
                                &key, node, nullptr, NameHead(name),
                                std::string_view(name, text.size())});
      });
}

void PathTree::pad(const Path& path, std::size_t size) {
  std::string text(path.padded);
  // In steps, so that ever longer texts take little memory.
  text.resize(std::max(std::bit_ceil(size), text.size()), ' ');
  path.padded = {arena_.copy(std::span<const char>(text)).data(), text.size()};
}

const Path* PathTree::root(const Node* anchor) {
  return paths_.intern(
      mix(hash_seed, anchor),
      [&](const Path* known) { return known->depth == 0 && known->node == anchor; },
      [&] {
        return arena_.make(Path{.id = static_cast<std::uint32_t>(paths_.size()), .node = anchor});
      });
}

}  // namespace caliq::recorder

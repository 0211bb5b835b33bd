#include "recorder/core/path_tree.hpp"

#include "format/support/hash.hpp"
#include "recorder/core/program_image.hpp"

namespace caliq::recorder {
namespace {

std::uint64_t hash_of(const Path* parent, std::uint32_t key_id, std::string_view name) {
  return mix(hash_bytes(name) + key_id, parent);
}

const char* start_of(const char* name) {
  return name;
}

const char* start_of(std::string_view name) {
  return name.data();
}

}  // namespace

template <class Text>
const Path* PathTree::find(const Path* parent, std::uint32_t key_id, Text name) {
  const char* address = start_of(name);
  const Path* last = guess(parent, key_id, address);
  const Path* path = last != nullptr && last->successor != nullptr ? last->successor : last;
  if (path != nullptr && path->is_named(name)) return guesses_[slot(parent, address)] = path;

  const std::string_view text = name;
  path = paths_.find(hash_of(parent, key_id, text), [&](const Path* known) {
    return known->parent == parent && known->key_id == key_id && known->is_named(text);
  });
  if (path == nullptr) return nullptr;
  if (last != nullptr) last->successor = path != last ? path : nullptr;
  // With a size, an address may stand for several names.
  if (std::is_pointer_v<Text> && is_literal(address)) path->literal = address;
  return guesses_[slot(parent, address)] = path;
}

template const Path* PathTree::find(const Path*, std::uint32_t, const char*);
template const Path* PathTree::find(const Path*, std::uint32_t, std::string_view);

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
                                &key, node});
      });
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

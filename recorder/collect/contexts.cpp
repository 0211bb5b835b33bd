#include "recorder/collect/contexts.hpp"

#include "format/support/hash.hpp"

namespace caliq::recorder {

[[gnu::noinline]] Contexts::Role Contexts::find_role(const Key& key) {
  if (key.id >= by_key_.size()) by_key_.resize(key.id + 1);
  return by_key_[key.id] = roles_(key);
}

[[gnu::noinline]] const Context* Contexts::child(const HeldValues& values, const Held& held,
                                                 Cell cell) {
  const Key& key = *held.key;
  const auto matches = [&](const Context* known) {
    return known->parent == current_ && known->key == &key && known->cell == cell;
  };
  const auto make = [&] {
    Context context{current_, &key, cell, current_->node, current_->columns};
    if (role_of(key) == Role::node) {
      context.node = registry().catalog.edit().node(context.node, *key.attribute, held.value);
    } else {
      std::erase_if(context.columns,
                    [&](std::uint32_t index) { return values.items()[index].key == &key; });
      context.columns.push_back(static_cast<std::uint32_t>(cell));
    }
    return &all_.emplace_back(std::move(context));
  };
  return current_->last_child =
             index_.intern(mix(mix(cell + key.id, hash_seed), current_), matches, make);
}

}  // namespace caliq::recorder

#pragma once

#include <deque>
#include <functional>

#include "format/support/intern_table.hpp"
#include "recorder/core/held_values.hpp"

namespace caliq::recorder {

/// What a record takes from the values that a thread holds, but for the numbers that change.
struct Context {
  const Context* parent = nullptr;
  const Key* key = nullptr;
  Cell cell = 0;  ///< the value of a node, or the index of a column

  const Node* node = nullptr;  ///< the chain of the values that are nodes
  /// The others, as indexes into HeldValues; of one attribute, only the innermost.
  std::vector<std::uint32_t> columns = {};
  mutable const Context* last_child = nullptr;
};

/// Follows a HeldValues, and gives equal states the same Context.
class Contexts {
 public:
  enum class Role : std::uint8_t { unknown, unused, node, column };
  using Roles = std::function<Role(const Key&)>;

  explicit Contexts(Roles roles) : roles_(std::move(roles)) {}

  /// The values have changed from index `first` on.
  [[gnu::always_inline]] void update(const HeldValues& values, std::size_t first) {
    const std::size_t count = values.items().size();
    if (count >= before_.size()) [[unlikely]]
      before_.resize(2 * count);
    current_ = before_[first];
    for (std::size_t index = first; index < count; ++index) {
      const Held& held = values.items()[index];
      if (const Role role = role_of(*held.key); role != Role::unused) {
        const Cell cell = role == Role::node ? held.value.cell : index;
        const Context* last = current_->last_child;
        const bool repeats = last != nullptr && last->key == held.key && last->cell == cell;
        current_ = repeats ? last : child(values, held, cell);
      }
      before_[index + 1] = current_;
    }
  }

  [[nodiscard]] const Context* current() const { return current_; }

  Role role_of(const Key& key) {
    const bool is_known = key.id < by_key_.size() && by_key_[key.id] != Role::unknown;
    return is_known ? by_key_[key.id] : find_role(key);
  }

 private:
  Role find_role(const Key& key);
  const Context* child(const HeldValues& values, const Held& held, Cell cell);

  Roles roles_;
  std::vector<Role> by_key_;
  std::deque<Context> all_{1};
  InternTable<const Context*> index_;
  const Context* current_ = &all_.front();
  std::vector<const Context*> before_{current_};  ///< by the index of a value
};

}  // namespace caliq::recorder

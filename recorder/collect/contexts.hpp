#pragma once

#include <deque>
#include <functional>

#include "format/support/intern_table.hpp"
#include "recorder/core/event.hpp"

namespace caliq::recorder {

/// What a record takes from the values that a thread holds, but for the numbers that change.
struct Context {
  const Context* parent = nullptr;
  const Key* key = nullptr;
  Cell cell = 0;

  const Node* node = nullptr;  ///< the chain of the values that are nodes
  /// The others, as indexes into HeldValues; of one attribute, only the innermost.
  std::vector<std::uint32_t> columns = {};
  std::uint32_t size = 0;
  mutable const Context* last_child = nullptr;
};

/// Follows a HeldValues, and gives equal states the same Context.
class Contexts {
 public:
  explicit Contexts(std::function<bool(const Key&)> is_node) : is_node_(std::move(is_node)) {}

  /// The values have changed from index `first` on.
  void update(const HeldValues& values, std::size_t first);

  [[nodiscard]] const Context* current() const { return current_; }

 private:
  const Context* child(const HeldValues& values);

  std::function<bool(const Key&)> is_node_;
  std::vector<std::int8_t> is_node_by_key_;
  std::deque<Context> all_{1};
  InternTable<const Context*> index_;
  const Context* current_ = &all_.front();
};

}  // namespace caliq::recorder

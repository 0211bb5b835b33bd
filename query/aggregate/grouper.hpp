#pragma once

#include <optional>
#include <vector>

#include "format/support/intern_table.hpp"

#include "query/aggregate/groups.hpp"

namespace caliq {

/// Sorts the records of segments into groups, on one thread.
class Grouper {
 public:
  Grouper(Catalog& catalog, const GroupKeys& keys);

  /// The segment's records by group, valid until the next call.
  std::span<const Stretch> group(Batch& batch, const Segment& segment, Groups& groups);

 private:
  struct NodeKeys {
    const Node* path = nullptr;
    const Node* others = nullptr;
    bool is_known = false;
  };

  const std::vector<std::uint32_t>& key_slots(const Shape& shape);
  void add_inherited(const Segment& segment);
  void group_by_values(const Segment& segment, std::span<const std::uint32_t> slots,
                       Groups& groups);
  Cell intern_text(Cell text);

  Catalog& catalog_;
  const GroupKeys& keys_;
  Projection path_;
  Projection others_;
  std::vector<Lookup> lookups_;                                   ///< one for each key name
  IdTable<NodeKeys> node_keys_;                                   ///< by shape
  IdTable<std::optional<std::vector<std::uint32_t>>> key_slots_;  ///< by list of columns
  InternTable<Cell> texts_;  ///< in front of the catalog, which needs a lock
  Key key_;
  std::vector<Stretch> stretches_;
  std::vector<std::uint64_t> keys_at_hand_;  ///< of the last stretches, not yet looked up
  std::vector<std::uint32_t> next_changes_;  ///< for each key column: where its value next differs
};

}  // namespace caliq

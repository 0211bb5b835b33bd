#pragma once

#include <optional>
#include <queue>

#include "query/present/presentation.hpp"

namespace caliq {

/// For ORDER BY with LIMIT: drops the records that cannot be among the first, because this thread
/// has already seen enough with a better first key. It keeps ties, and so never changes the result.
class Cutoff final : public Pruner {
 public:
  Cutoff(const SortKey& key, std::size_t limit) : key_(key), lookup_(key.name), limit_(limit) {}

  /// None unless the plan has a use for one.
  static std::optional<Cutoff> of(const PresentationPlan& plan);

  void apply(Batch& batch);

  bool may_match(const Shape& shape, std::span<const ValueRange> ranges,
                 const Node* inherited) override;

 private:
  /// What a key must reach, where higher is better.
  [[nodiscard]] double threshold() const;
  [[nodiscard]] double sign() const { return key_.is_descending ? 1 : -1; }

  SortKey key_;
  Lookup lookup_;
  std::size_t limit_;
  std::priority_queue<double, std::vector<double>, std::greater<>> best_;
  std::vector<Column> keys_;
};

}  // namespace caliq

#pragma once

#include "format/support/id_table.hpp"
#include "format/support/intern_table.hpp"

namespace caliq {

/// An InternTable whose keys each belong to an id, as a node does to its parent. The first few of
/// each id are listed with it. Ids that were made together are mostly used together, so where there
/// are millions, that spares the miss in the cache that a hash table has for each.
template <class Handle>
class AnchoredTable {
 public:
  template <class Matches, class Make>
  Handle intern(std::uint32_t anchor, std::uint64_t hash, const Matches& matches,
                const Make& make) {
    const auto tag = static_cast<std::uint32_t>(hash);
    const Head head = heads_[anchor];
    // The table first, since it has most of the keys of an id that has any there.
    if (head.count == most_listed) {
      for (const auto& [late_hash, handle] : late_) others_.add(late_hash, handle);
      late_.clear();
      if (const Handle found = others_.find(hash, matches)) return found;
    }
    for (std::uint32_t at = head.last, left = head.count; left > 0;
         at = links_[at].before, --left) {
      if (links_[at].tag == tag && matches(links_[at].handle)) return links_[at].handle;
    }
    return add(anchor, hash, make());
  }

  /// For a key that it does not have. It enters the hash table only once that is searched.
  Handle add(std::uint32_t anchor, std::uint64_t hash, Handle handle) {
    Head& head = heads_[anchor];
    if (head.count == most_listed) {
      late_.push_back({hash, handle});
    } else {
      links_.push_back({handle, static_cast<std::uint32_t>(hash), head.last});
      head = {static_cast<std::uint32_t>(links_.size() - 1), head.count + 1};
    }
    return handle;
  }

  [[nodiscard]] std::size_t size() const { return links_.size() + late_.size() + others_.size(); }

 private:
  static constexpr std::uint32_t most_listed = 16;

  struct Head {
    std::uint32_t last = 0;
    std::uint32_t count = 0;
  };

  struct Link {
    Handle handle;
    std::uint32_t tag;
    std::uint32_t before;
  };

  struct Late {
    std::uint64_t hash;
    Handle handle;
  };

  IdTable<Head> heads_;
  GrowingArray<Late> late_;
  GrowingArray<Link> links_;
  InternTable<Handle> others_;
};

}  // namespace caliq

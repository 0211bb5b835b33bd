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
    Head& head = heads_[anchor];
    // The table first, since it has most of the keys of an id that has any there.
    if (head.count == most_listed) {
      if (const Handle found = others_.find(hash, matches)) return found;
    }
    for (std::uint32_t at = head.last, left = head.count; left > 0;
         at = links_[at].before, --left) {
      if (links_[at].tag == tag && matches(links_[at].handle)) return links_[at].handle;
    }
    const Handle handle = make();
    if (head.count == most_listed) {
      others_.add(hash, handle);
    } else {
      links_.push_back({handle, tag, head.last});
      head = {static_cast<std::uint32_t>(links_.size() - 1), head.count + 1};
    }
    return handle;
  }

  [[nodiscard]] std::size_t size() const { return links_.size() + others_.size(); }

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

  IdTable<Head> heads_;
  GrowingArray<Link> links_;
  InternTable<Handle> others_;
};

}  // namespace caliq

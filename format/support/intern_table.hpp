#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>

namespace caliq {

/// A set of handles (pointers or indexes) whose keys live elsewhere. The caller supplies the hash
/// and the comparison, so a look-up builds no key object.
template <class Handle>
class InternTable {
 public:
  /// The handle for which `matches(handle)` holds, or else the one that `make()` returns.
  /// `make` must not use this table.
  template <class Matches, class Make>
  Handle intern(std::uint64_t hash, const Matches& matches, const Make& make) {
    const auto found = slots_.find(Probe<Matches>{hash, matches});
    if (found != slots_.end()) return found->handle;
    const Handle handle = make();
    add(hash, handle);
    return handle;
  }

  /// For a key that it does not have.
  void add(std::uint64_t hash, Handle handle) { slots_.insert(Slot{hash, handle}); }

  /// The handle for which `matches(handle)` holds, or else `Handle{}`.
  template <class Matches>
  [[nodiscard]] Handle find(std::uint64_t hash, const Matches& matches) const {
    const auto found = slots_.find(Probe<Matches>{hash, matches});
    return found != slots_.end() ? found->handle : Handle{};
  }

  void clear() { slots_.clear(); }
  void reserve(std::size_t count) { slots_.reserve(count); }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }

 private:
  struct Slot {
    std::uint64_t hash;
    Handle handle;
  };

  template <class Matches>
  struct Probe {
    std::uint64_t hash;
    const Matches& matches;
  };

  struct Hash {
    using is_transparent = void;
    using is_avalanching = void;
    std::size_t operator()(const auto& key) const { return key.hash; }
  };

  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.handle == b.handle; }
    template <class Matches>
    bool operator()(const Probe<Matches>& probe, const Slot& slot) const {
      return probe.hash == slot.hash && probe.matches(slot.handle);
    }
  };

  boost::unordered_flat_set<Slot, Hash, Equal> slots_;
};

}  // namespace caliq

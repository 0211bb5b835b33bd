#pragma once

#include <caliq/format.hpp>
#include <cstdint>

namespace caliq {

/// The entries of a shape, which `read_file` keeps and lends to a handler for each of its records.
/// Only their immediate values ever change, so a writer that is given them need not look at the
/// rest again.
struct LentEntries {
  std::span<Entry> entries;
  std::uint64_t serial = 0;  ///< no others in the process have had it

  [[nodiscard]] bool are(std::span<const Entry> others) const {
    return !entries.empty() && others.data() == entries.data() && others.size() == entries.size();
  }
};

/// Those that this thread's handler got last; none once its `read_file` has ended.
inline constinit thread_local LentEntries last_lent;

}  // namespace caliq

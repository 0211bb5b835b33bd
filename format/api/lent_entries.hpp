#pragma once

#include <caliq/format.hpp>
#include <cstdint>

namespace caliq {

/// The entries of a shape, which `read_file` keeps and lends to a handler for each of its records.
/// Only values with `property::as_value` ever change, so a writer that is given them need not look
/// at the rest again.
struct LentEntries {
  std::span<Entry> entries;
  std::uint64_t serial = 0;  ///< unique in the process; 0 if other values change too

  [[nodiscard]] bool are(std::span<const Entry> others) const {
    return serial != 0 && others.data() == entries.data() && others.size() == entries.size();
  }
};

/// Those that this thread's handler got last; none once its `read_file` has ended.
inline constinit thread_local LentEntries last_lent;

}  // namespace caliq

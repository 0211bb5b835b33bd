#pragma once

#include <memory>
#include <string>

#include "format/io/bytes.hpp"
#include "format/reader.hpp"

namespace caliq {

/// What a reader of .cali reads, and for whom.
struct Source {
  std::string name;  ///< the input's, which its runs get
  std::shared_ptr<Bytes> bytes;
  Catalog& catalog;
  const ReadRequest& request;
  std::string part_name = {};  ///< if these are not the input's first bytes
  bool is_brief = false;       ///< the job reads nothing else, and little of this

  /// What messages put before a line or an offset.
  [[nodiscard]] const std::string& label() const { return part_name.empty() ? name : part_name; }

  /// What follows `offset`, as if it were a file.
  [[nodiscard]] Source from(std::uint64_t offset) const;
};

}  // namespace caliq

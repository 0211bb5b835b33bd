#pragma once

#include <map>
#include <span>
#include <string>

#include "format/batch.hpp"

namespace caliq {

/// Where the bytes of compact files go, by column and encoding.
class StorageReport {
 public:
  void add(std::span<const Storage> storage);

  /// Empty if no input was compact.
  [[nodiscard]] std::string text() const;

 private:
  std::map<std::pair<std::string, std::string>, Storage> totals_;
};

}  // namespace caliq

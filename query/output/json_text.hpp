#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "format/support/buffer.hpp"
#include "format/value.hpp"

namespace caliq {

/// A JSON string, with its quotes. A byte that is not UTF-8 is taken as Latin-1.
void append_json_string(Buffer& out, std::string_view text);
std::string json_string(std::string_view text);

/// A number or a boolean as itself, NaN and the infinities as null, and the rest as strings.
void append_json_value(Buffer& out, Value value);

/// Any value as a string.
void append_json_quoted(Buffer& out, Value value);

/// The members of an object. A key that is taken gets the suffix "#2", so none appears twice.
class JsonMembers {
 public:
  /// `value` is JSON already.
  void add(std::string_view key, std::string_view value);

  [[nodiscard]] bool empty() const { return members_.empty(); }
  [[nodiscard]] std::string join(std::string_view separator) const;

 private:
  std::set<std::string> keys_;
  std::vector<std::string> members_;
};

}  // namespace caliq

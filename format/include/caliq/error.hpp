#pragma once

#include <caliq/export.hpp>
#include <stdexcept>
#include <string>

namespace caliq {

/// The exception that caliq throws. `what()` is "location: cause", or the cause alone.
class CALIQ_EXPORT Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause) : std::runtime_error(cause) {}

  /// `location` is a file, perhaps with a line or a byte offset.
  Error(const std::string& location, const std::string& cause)
      : std::runtime_error(location + ": " + cause), located_(true) {}

  /// This error at `location`, unless it already knows where it happened.
  [[nodiscard]] Error at(const std::string& location) const {
    return located_ ? *this : Error(location, what());
  }

 private:
  bool located_ = false;
};

}  // namespace caliq

#pragma once

// cali-query's use of the recorder.

#include <caliper/wrapConfigManager.h>

#include <optional>
#include <string>

namespace caliq {

/// Records the phases of this run, and writes the result when it is destroyed. Without a
/// configuration it does nothing; CALI_CONFIG is meant for other programs, and is never read.
class SelfProfile {
 public:
  /// Throws an Error.
  SelfProfile(const std::optional<std::string>& configuration,
              const std::optional<std::string>& variables);
  SelfProfile(const SelfProfile&) = delete;
  SelfProfile& operator=(const SelfProfile&) = delete;
  ~SelfProfile();

  /// Ends the one before.
  void start_phase(const char* name);

 private:
  cali_ConfigManager manager_{};
  const char* phase_ = nullptr;
};

/// For the topic "configs", or the name of a recipe.
std::optional<std::string> help_on_recipes(const std::string& topic);

}  // namespace caliq

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace caliq::recorder {

/// All that defines a channel, by names such as CALI_SERVICES_ENABLE. A recipe is a way to make
/// these. The typed readers throw an Error that names the setting.
struct Settings {
  /// A setting with this before its name is a global of the channel.
  static constexpr std::string_view global_prefix = "global:";

  std::map<std::string, std::string> values;

  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = "") const;
  [[nodiscard]] std::optional<bool> flag(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name, double otherwise) const;

  /// Adds the values that are not here yet.
  void fall_back_on(const Settings& other) {
    values.insert(other.values.begin(), other.values.end());
  }
};

std::optional<bool> parse_flag(std::string_view text);

/// Adds, where `settings` are silent: the environment if that may be read, the profiles that
/// CALI_CONFIG_PROFILE names, and `presets`.
Settings complete(Settings settings, bool reads_environment, const Settings& presets = {});

}  // namespace caliq::recorder

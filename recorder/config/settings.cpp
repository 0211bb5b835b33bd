#include "recorder/config/settings.hpp"

#include <unistd.h>

#include <caliq/error.hpp>

#include "calql/diagnostics.hpp"
#include "calql/parser.hpp"
#include "format/support/text.hpp"
#include "format/value.hpp"
#include "recorder/config/built_in.hpp"
#include "recorder/config/syntax.hpp"
#include "recorder/core/guest.hpp"

namespace caliq::recorder {
namespace {

using Profiles = std::map<std::string, Settings>;

/// Lines of NAME=value; `# [name]` starts a profile, and what comes before any is "default".
void read_profiles(std::string_view text, const std::string& source, Profiles& profiles) {
  Settings* profile = &profiles["default"];
  for (const std::string& line : split(text, "\r\n")) {
    const std::size_t open = line.find('[');
    const std::size_t equals = line.find('=');
    if (line.starts_with('#')) {
      if (open != std::string::npos && line.ends_with(']'))
        profile = &profiles[line.substr(open + 1, line.size() - open - 2)];
    } else if (equals != std::string::npos) {
      const std::string_view value = trimmed(std::string_view(line).substr(equals + 1));
      profile->values[std::string(trimmed(line.substr(0, equals)))] =
          value.starts_with('"') ? calql::unquote(value) : std::string(value);
    } else {
      throw Error(source, "expected NAME=value, and found: " + line);
    }
  }
}

}  // namespace

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = calql::lower_case(text);
  if (word == "true" || word == "t" || word == "1") return true;
  if (word == "false" || word == "f" || word == "0") return false;
  return {};
}

std::string Settings::text(const std::string& name, const std::string& otherwise) const {
  const auto found = values.find(name);
  return found != values.end() && !found->second.empty() ? found->second : otherwise;
}

std::optional<bool> Settings::flag(const std::string& name) const {
  const std::string word = text(name);
  const std::optional<bool> value = parse_flag(word);
  if (!value && !word.empty()) throw Error(name, "expected true or false, and found " + word);
  return value;
}

double Settings::number(const std::string& name, double otherwise) const {
  const std::string word = text(name);
  if (word.empty()) return otherwise;
  const Value value = parse_number(word);
  if (!value || !(value.real() >= 0 && value.real() <= 1e9))
    throw Error(name, "expected a number from 0 to 1e9, and found " + word);
  return value.real();
}

Settings complete(Settings settings, bool reads_environment, const Settings& presets) {
  for (char** entry = environ; reads_environment && entry != nullptr && *entry != nullptr;
       ++entry) {
    const std::string_view line = *entry;
    const std::size_t equals = line.find('=');
    if (line.starts_with("CALI_") && equals != std::string_view::npos)
      settings.values.emplace(line.substr(0, equals), line.substr(equals + 1));
  }
  const auto choice = [&](const std::string& name, const std::string& otherwise) {
    return split(settings.text(name, presets.text(name, otherwise)), ",:");
  };

  Profiles profiles;
  const std::string usual = "caliper.config";
  for (const std::string& path : choice("CALI_CONFIG_FILE", reads_environment ? usual : "")) {
    if (access(path.c_str(), F_OK) == 0) {
      read_profiles(read_text_file(path), path, profiles);
    } else if (path != usual) {
      say_once("CALI_CONFIG_FILE: there is no file " + path);
    }
  }
  const std::vector<std::string> names =
      choice("CALI_CONFIG_PROFILE", profiles["default"].text("CALI_CONFIG_PROFILE"));
  Profiles built_in;
  if (!names.empty()) read_profiles(built_in_profiles, "caliq", built_in);
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (!profiles.contains(*name) && !built_in.contains(*name))
      say_once("CALI_CONFIG_PROFILE: there is no profile " + *name);
    settings.fall_back_on(profiles[*name]);
    settings.fall_back_on(built_in[*name]);
  }
  settings.fall_back_on(profiles["default"]);
  settings.fall_back_on(presets);
  return settings;
}

}  // namespace caliq::recorder

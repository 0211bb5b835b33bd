#include "tools/cali-query/self_profile.hpp"

#include <caliper/cali_annotations.h>

#include <caliq/error.hpp>

#include "recorder/config/cookbook.hpp"
#include "recorder/config/syntax.hpp"

namespace caliq {
namespace {

void set_variables(const std::string& list) try {
  for (const recorder::Item& item : recorder::parse_items(list)) {
    if (!item.value) throw Error(item.name + " needs a value");
    cali_config_set(item.name.c_str(), item.value->c_str());
  }
} catch (const Error& error) {
  throw error.at("--caliper-config-vars");
}

}  // namespace

SelfProfile::SelfProfile(const std::optional<std::string>& configuration,
                         const std::optional<std::string>& variables) {
  if (!configuration && !variables) return;
  cali_config_allow_read_env(0);
  if (variables) set_variables(*variables);
  cali_ConfigManager_add(cali_ConfigManager_new(&manager_), configuration.value_or("").c_str());
  if (const std::string error = caliq_ConfigManager_error_msg(&manager_); !error.empty()) {
    cali_ConfigManager_delete(&manager_);
    throw Error("-P", error);
  }
  cali_ConfigManager_start(&manager_);
}

SelfProfile::~SelfProfile() {
  start_phase(nullptr);
  cali_ConfigManager_delete(&manager_);
}

void SelfProfile::start_phase(const char* name) {
  if (manager_.addr == nullptr) return;
  if (phase_ != nullptr) cali_end_region(phase_);
  if (name != nullptr) cali_begin_region(name);
  phase_ = name;
}

std::optional<std::string> help_on_recipes(const std::string& topic) {
  const recorder::Cookbook cookbook;
  if (cookbook.find_recipe(topic) != nullptr) return cookbook.manual(topic);
  if (topic != "configs") return {};
  std::string text =
      "Recipes for CALI_CONFIG, ConfigManager and -P, as in runtime-report(output=stdout).\n"
      "--help RECIPE lists its options.\n\n";
  for (auto [name, summary] : cookbook.summaries()) {
    name.resize(24, ' ');
    text.append("  ").append(name).append(summary).append("\n");
  }
  return text;
}

}  // namespace caliq

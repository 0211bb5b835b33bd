#ifndef CALIQ_CONFIG_MANAGER_H
#define CALIQ_CONFIG_MANAGER_H

#include <utility>
#include <vector>

#include "ChannelController.h"
#include "wrapConfigManager.h"

namespace cali {

/// Turns configuration strings such as "runtime-report(region.count)" into channels, and controls
/// them together. Copies share their state. It is for one thread at a time.
class ConfigManager {
 public:
  typedef std::map<std::string, std::string> argmap_t;
  typedef std::shared_ptr<ChannelController> ChannelPtr;
  typedef std::vector<ChannelPtr> ChannelList;

  ConfigManager() : state_(std::make_shared<State>()) {}
  explicit ConfigManager(const char* config) : ConfigManager() { add(config); }

  /// False if there has been an error.
  bool add(const char* config) { return keep(parse(config)); }

  /// The same, but what is neither a recipe nor an option goes to `extras`.
  bool add(const char* config, argmap_t& extras) {
    return keep(channels_of(CALIQ_ASK_CHANNELS_AND_EXTRAS, config, extras));
  }

  /// The channels of a configuration, which the manager does not keep.
  ChannelList parse(const char* config) {
    argmap_t none;
    return channels_of(CALIQ_ASK_CHANNELS, config, none);
  }

  void load(const char* path) { cali_ConfigManager_load(self(), path); }
  void add_config_spec(const char* json) { cali_ConfigManager_add_config_spec(self(), json); }
  void add_option_spec(const char* json) { cali_ConfigManager_add_option_spec(self(), json); }
  void set_default_parameter(const char* option, const char* value) {
    cali_ConfigManager_set_default_parameter(self(), option, value);
  }
  void set_default_parameter_for_config(const char* recipe, const char* option, const char* value) {
    cali_ConfigManager_set_default_parameter_for_config(self(), recipe, option, value);
  }

  bool error() const { return cali_ConfigManager_error(self()); }
  std::string error_msg() const { return caliq_ConfigManager_error_msg(self()); }

  void start() { for_each_channel(&ChannelController::start); }
  void stop() { for_each_channel(&ChannelController::stop); }
  void flush() { for_each_channel(&ChannelController::flush); }

  ChannelList get_all_channels() const { return state_->channels; }
  ChannelPtr get_channel(const char* name) const {
    for (const ChannelPtr& channel : state_->channels) {
      if (channel->name() == name) return channel;
    }
    return nullptr;
  }

  /// What is wrong with a configuration; empty if nothing is.
  std::string check(const char* config, bool allow_extras = false) const {
    return ask(allow_extras ? CALIQ_ASK_CHECK_WITH_EXTRAS : CALIQ_ASK_CHECK, config)["error"];
  }
  std::vector<std::string> available_config_specs() const {
    std::vector<std::string> names;
    for (const auto& recipe : ask(CALIQ_ASK_SUMMARIES)) names.push_back(recipe.first);
    return names;
  }
  std::string get_description_for_spec(const char* name) const {
    return ask(CALIQ_ASK_SUMMARIES)[name];
  }
  std::string get_documentation_for_spec(const char* name) const {
    return ask(CALIQ_ASK_MANUALS)[name];
  }

  static std::string check_config_string(const char* config, bool allow_extras = false) {
    return ConfigManager().check(config, allow_extras);
  }
  static std::vector<std::string> available_configs() {
    return ConfigManager().available_config_specs();
  }
  static std::vector<std::string> get_config_docstrings() {
    std::vector<std::string> manuals;
    for (const auto& recipe : ConfigManager().ask(CALIQ_ASK_MANUALS))
      manuals.push_back(recipe.second);
    return manuals;
  }

 private:
  struct State {
    State() : handle() { cali_ConfigManager_new(&handle); }
    ~State() { cali_ConfigManager_delete(&handle); }

    cali_ConfigManager handle;
    ChannelList channels;
  };

  /// The extras, then the settings of each channel by its name.
  typedef std::vector<std::pair<std::string, argmap_t>> Answer;

  cali_ConfigManager* self() const { return &state_->handle; }

  Answer answer_to(caliq_question question, const char* argument) const {
    Answer answer(1);
    const caliq_pair_fn receive = [](void* context, const char* key, const char* value) {
      Answer& parts = *static_cast<Answer*>(context);
      key ? void(parts.back().second[key] = value) : void(parts.emplace_back(value, argmap_t()));
    };
    caliq_ConfigManager_ask(self(), question, argument, receive, &answer);
    return answer;
  }

  argmap_t ask(caliq_question question, const char* argument = "") const {
    return answer_to(question, argument).front().second;
  }

  ChannelList channels_of(caliq_question question, const char* config, argmap_t& extras) {
    const Answer answer = answer_to(question, config);
    extras.insert(answer.front().second.begin(), answer.front().second.end());
    ChannelList channels;
    for (size_t i = 1; i < answer.size(); ++i)
      channels.push_back(
          std::make_shared<ChannelController>(answer[i].first.c_str(), 0, answer[i].second));
    return channels;
  }

  bool keep(const ChannelList& channels) {
    state_->channels.insert(state_->channels.end(), channels.begin(), channels.end());
    return !error();
  }

  void for_each_channel(void (ChannelController::*action)()) {
    for (const ChannelPtr& channel : state_->channels) ((*channel).*action)();
  }

  std::shared_ptr<State> state_;
};

}  // namespace cali

#endif

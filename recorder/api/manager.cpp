#include <caliper/wrapConfigManager.h>

#include <algorithm>
#include <caliq/error.hpp>
#include <cstdlib>

#include "recorder/api/variants.hpp"
#include "recorder/config/cookbook.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/world.hpp"
#include "recorder/runtime.hpp"

namespace caliq::recorder {
namespace {

struct Manager {
  Cookbook cookbook;
  std::vector<Order> orders;  ///< those that have not been started
  std::vector<cali_id_t> channels;
  std::string error;

  std::vector<Order> read(const std::string& configuration, Pairs* extras) {
    std::vector<Order> found = cookbook.read(configuration, extras);
    for (const std::string& note : cookbook.notes) say_for_all_ranks(note);
    return found;
  }
};

Manager* manager_of(cali_ConfigManager* self) {
  return self != nullptr ? static_cast<Manager*>(self->addr) : nullptr;
}

/// A mistake is kept for the program to ask about.
void configure(cali_ConfigManager* self, const std::function<void(Manager&)>& change) {
  Manager* manager = manager_of(self);
  if (manager == nullptr) return;
  guarded([&] {
    try {
      change(*manager);
    } catch (const Error& error) {
      manager->error = error.what();
    }
  });
}

void for_each_channel(cali_ConfigManager* self, void (*action)(cali_id_t)) {
  if (const Manager* manager = manager_of(self)) std::ranges::for_each(manager->channels, action);
}

std::string text_of(const char* text) {
  return std::string(required(text, "an argument"));
}

/// A pair without a key starts a channel.
using Answer = std::vector<std::pair<std::optional<std::string>, std::string>>;

Answer answer(Manager& manager, caliq_question question, const std::string& argument) {
  Pairs extras;
  const bool takes_extras =
      question == CALIQ_ASK_CHANNELS_AND_EXTRAS || question == CALIQ_ASK_CHECK_WITH_EXTRAS;
  Answer pairs;
  if (question == CALIQ_ASK_SUMMARIES || question == CALIQ_ASK_MANUALS) {
    for (const auto& [name, summary] : manager.cookbook.summaries())
      pairs.emplace_back(name,
                         question == CALIQ_ASK_MANUALS ? manager.cookbook.manual(name) : summary);
  } else if (question == CALIQ_ASK_CHECK || question == CALIQ_ASK_CHECK_WITH_EXTRAS) {
    try {
      Cookbook(manager.cookbook).read(argument, takes_extras ? &extras : nullptr);
    } catch (const Error& error) {
      pairs.emplace_back("error", error.what());
    }
  } else {
    const std::vector<Order> orders = manager.read(argument, takes_extras ? &extras : nullptr);
    pairs.assign(extras.begin(), extras.end());
    for (const Order& order : orders) {
      pairs.emplace_back(std::nullopt, order.name);
      pairs.insert(pairs.end(), order.settings.values.begin(), order.settings.values.end());
    }
  }
  return pairs;
}

}  // namespace
}  // namespace caliq::recorder

using namespace caliq::recorder;

cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self) {
  if (self != nullptr)
    *self = {guarded(static_cast<Manager*>(nullptr), [] { return new Manager; }), 1};
  return self;
}

void cali_ConfigManager_delete(cali_ConfigManager* self) {
  for_each_channel(self, cali_delete_channel);
  delete manager_of(self);
  if (self != nullptr) self->addr = nullptr;
}

void cali_ConfigManager_add(cali_ConfigManager* self, const char* config) {
  configure(self, [&](Manager& manager) {
    for (Order& order : manager.read(text_of(config), nullptr))
      manager.orders.push_back(std::move(order));
  });
}

void cali_ConfigManager_load(cali_ConfigManager* self, const char* path) {
  configure(self, [&](Manager& manager) { manager.cookbook.load(text_of(path)); });
}

void cali_ConfigManager_add_config_spec(cali_ConfigManager* self, const char* json) {
  configure(self, [&](Manager& manager) { manager.cookbook.add(read_specs(text_of(json))); });
}

void cali_ConfigManager_add_option_spec(cali_ConfigManager* self, const char* json) {
  configure(self, [&](Manager& manager) { manager.cookbook.add(read_specs(text_of(json), true)); });
}

void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* option,
                                              const char* value) {
  cali_ConfigManager_set_default_parameter_for_config(self, "", option, value);
}

void cali_ConfigManager_set_default_parameter_for_config(cali_ConfigManager* self,
                                                         const char* recipe, const char* option,
                                                         const char* value) {
  configure(self, [&](Manager& manager) {
    manager.cookbook.set_default(text_of(recipe), text_of(option), text_of(value));
  });
}

bool cali_ConfigManager_error(cali_ConfigManager* self) {
  return *caliq_ConfigManager_error_msg(self) != '\0';
}

const char* caliq_ConfigManager_error_msg(cali_ConfigManager* self) {
  return manager_of(self) != nullptr ? manager_of(self)->error.c_str() : "";
}

void cali_ConfigManager_error_msg_bufferify(cali_ConfigManager* self, cali_SHROUD_array* message) {
  char* copy = strdup(caliq_ConfigManager_error_msg(self));
  *message = {};
  message->cxx = {copy, 1};
  message->addr.ccharp = copy != nullptr ? copy : "";
  message->elem_len = std::strlen(message->addr.ccharp);
  message->size = 1;
}

void cali_SHROUD_memory_destructor(cali_SHROUD_capsule_data* capsule) {
  if (capsule != nullptr) std::free(std::exchange(capsule->addr, nullptr));
}

void cali_ConfigManager_start(cali_ConfigManager* self) {
  Manager* manager = manager_of(self);
  if (manager == nullptr) return;
  for (const Order& order : std::exchange(manager->orders, {}))
    guarded(
        [&] { manager->channels.push_back(create_channel(order.name, order.settings, false)); });
  for_each_channel(self, cali_activate_channel);
}

void cali_ConfigManager_stop(cali_ConfigManager* self) {
  for_each_channel(self, cali_deactivate_channel);
}

void cali_ConfigManager_flush(cali_ConfigManager* self) {
  for_each_channel(self, [](cali_id_t channel) { cali_channel_flush(channel, 0); });
}

void caliq_ConfigManager_ask(cali_ConfigManager* self, caliq_question question,
                             const char* argument, caliq_pair_fn receive, void* context) {
  Answer pairs;
  configure(self, [&](Manager& manager) { pairs = answer(manager, question, text_of(argument)); });
  for (const auto& [key, value] : pairs)
    receive(context, key ? key->c_str() : nullptr, value.c_str());
}

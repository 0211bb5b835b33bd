#ifndef CALIQ_CHANNEL_CONTROLLER_H
#define CALIQ_CHANNEL_CONTROLLER_H

#include <iostream>
#include <map>
#include <memory>
#include <string>

#include "cali_channels.h"

namespace cali {

typedef std::map<std::string, std::string> config_map_t;

inline cali_id_t create_channel(const char* name, int flags, const config_map_t& config) {
  cali_configset_t settings = cali_create_configset(nullptr);
  for (const auto& item : config)
    cali_configset_set(settings, item.first.c_str(), item.second.c_str());
  const cali_id_t channel = cali_create_channel(name, flags, settings);
  cali_delete_configset(settings);
  return channel;
}

namespace detail {

inline void append_text(void* string, const char* text, size_t size) {
  static_cast<std::string*>(string)->append(text, size);
}

}  // namespace detail

/// Runs CalQL over what a channel holds, and prints the result.
inline void write_report_for_query(cali_id_t channel, const char* query, int flush_options,
                                   std::ostream& out) {
  std::string text;
  caliq_channel_query(channel, query, flush_options, detail::append_text, &text);
  out << text;
}

/// Owns a channel, which is made by the first `start`. Copies share it.
class ChannelController {
 public:
  ChannelController(const char* name, int flags, const config_map_t& settings)
      : state_(std::make_shared<State>(name, flags, settings)) {}
  ChannelController(const ChannelController&) = default;
  ChannelController& operator=(const ChannelController&) = default;
  virtual ~ChannelController() {}

  void start() {
    if (!state_->was_started)
      state_->id = create_channel(state_->name.c_str(), state_->flags, config());
    state_->was_started = true;
    cali_activate_channel(id());
  }
  void stop() { cali_deactivate_channel(id()); }
  virtual void flush() { cali_channel_flush(id(), 0); }

  bool is_active() const { return cali_channel_is_active(id()) != 0; }
  bool is_instantiated() const { return id() != CALI_INV_ID; }
  std::string name() const { return state_->name; }
  config_map_t copy_config() const { return state_->config; }

  /// For the functions that take a channel; CALI_INV_ID before `start`.
  cali_id_t id() const { return state_->id; }

 protected:
  config_map_t& config() { return state_->config; }

 private:
  struct State {
    State(const char* text, int options, const config_map_t& settings)
        : name(text), flags(options), config(settings), id(CALI_INV_ID), was_started(false) {}
    ~State() { cali_delete_channel(id); }

    std::string name;
    int flags;
    config_map_t config;
    cali_id_t id;
    bool was_started;
  };

  std::shared_ptr<State> state_;
};

}  // namespace cali

#endif

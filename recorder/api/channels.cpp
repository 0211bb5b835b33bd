#include <caliper/cali_annotations.h>
#include <caliper/cali_channels.h>

#include "recorder/api/variants.hpp"
#include "recorder/channel.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/runtime.hpp"

struct caliq_configset : caliq::recorder::Settings {};

namespace caliq::recorder {
namespace {

void put_setting(Settings& settings, const char* key, const char* value) {
  settings.values[std::string(required(key, "a key"))] = required(value, "a value");
}

void put_default(Settings Defaults::* which, const char* key, const char* value) {
  guarded([&] {
    const std::string name(required(key, "a key"));
    // These two kinds have no effect at any time.
    if (!change_defaults([&](Defaults& defaults) { put_setting(defaults.*which, key, value); }) &&
        !name.starts_with("CALI_CALIPER_") && !name.starts_with("CALI_LOG_"))
      say_once(name + " has no effect after the first annotation");
  });
}

void use_channel(cali_id_t id, const std::function<void(Channel&)>& use) {
  guarded([&] { with_channel(id, use); });
}

bool clears(int options) {
  return (options & CALI_FLUSH_CLEAR_BUFFERS) != 0;
}

void push_snapshot(std::uint64_t snapshot, int count, const cali_id_t* attributes,
                   const cali_variant_t* values) {
  guarded(
      [&] { this_thread().mark(snapshot, to_entries(this_thread(), count, attributes, values)); });
}

/// The innermost node of a chain that is of this attribute, or of any if that is empty.
const Node* nearest(const Node* node, std::string_view attribute) {
  while (node != nullptr && !attribute.empty() && node->attribute->name.text() != attribute)
    node = node->parent;
  return node;
}

/// Whether a region around it has its name, and so has its time already.
bool is_recursive(const Node& region, std::string_view attribute) {
  const Node* outer = nearest(region.parent, attribute);
  while (outer != nullptr && outer->value != region.value)
    outer = nearest(outer->parent, attribute);
  return outer != nullptr;
}

}  // namespace
}  // namespace caliq::recorder

using namespace caliq;
using namespace caliq::recorder;

void cali_config_preset(const char* key, const char* value) {
  put_default(&Defaults::presets, key, value);
}

void cali_config_set(const char* key, const char* value) {
  put_default(&Defaults::overrides, key, value);
}

void cali_config_allow_read_env(int allow) {
  guarded([&] {
    change_defaults([&](Defaults& defaults) { defaults.reads_environment = allow != 0; });
  });
}

cali_configset_t cali_create_configset(const char* pairs[][2]) {
  return guarded(cali_configset_t{}, [&] {
    auto settings = std::make_unique<caliq_configset>();
    for (auto* pair = pairs; pair != nullptr && (*pair)[0] != nullptr; ++pair)
      put_setting(*settings, (*pair)[0], (*pair)[1]);
    return settings.release();
  });
}

void cali_configset_set(cali_configset_t settings, const char* key, const char* value) {
  if (settings != nullptr) guarded([&] { put_setting(*settings, key, value); });
}

void cali_delete_configset(cali_configset_t settings) {
  delete settings;
}

cali_id_t cali_create_channel(const char* name, int flags, cali_configset_t settings) {
  return guarded(cali_id_t{CALI_INV_ID}, [&] {
    const Settings given = settings != nullptr ? Settings(*settings) : Settings();
    return create_channel(std::string(required(name, "the name of a channel")),
                          complete(given, (flags & CALI_CHANNEL_ALLOW_READ_ENV) != 0),
                          (flags & CALI_CHANNEL_LEAVE_INACTIVE) == 0);
  });
}

void cali_delete_channel(cali_id_t channel) {
  guarded([&] { delete_channel(channel); });
}

void cali_activate_channel(cali_id_t channel) {
  use_channel(channel, [](Channel& found) { found.set_active(true); });
}

void cali_deactivate_channel(cali_id_t channel) {
  use_channel(channel, [](Channel& found) { found.set_active(false); });
}

int cali_channel_is_active(cali_id_t channel) {
  bool is_active = false;
  use_channel(channel, [&](Channel& found) { is_active = found.is_active(); });
  return is_active ? 1 : 0;
}

cali_variant_t cali_channel_get(cali_id_t /*channel*/, cali_id_t attribute) {
  return cali_get(attribute);
}

void cali_channel_flush(cali_id_t channel, int options) {
  use_channel(channel, [&](Channel& found) { found.flush(clears(options)); });
}

void caliq_channel_flush_among(cali_id_t channel, const void* communicator, caliq_text_fn receive,
                               void* context) {
  StringOutput output;
  use_channel(channel, [&](Channel& found) {
    found.flush(false, communicator, receive != nullptr ? &output : nullptr);
  });
  if (receive != nullptr) receive(context, output.text.data(), output.text.size());
}

void caliq_finish() {
  finish_early();
}

/// Declared here, since its header needs MPI's.
extern "C" CALIQ_API void cali_mpi_init() {
  guarded(notice_mpi);
}

void cali_flush(int options) {
  guarded([&] { flush_default_channels(clears(options)); });
}

void cali_push_snapshot(int /*scope*/, int count, const cali_id_t attributes[],
                        const cali_variant_t values[]) {
  push_snapshot(all_channels, count, attributes, values);
}

void cali_channel_push_snapshot(cali_id_t channel, int /*scope*/, int count,
                                const cali_id_t attributes[], const cali_variant_t values[]) {
  if (channel != CALI_INV_ID) push_snapshot(first_channel + channel, count, attributes, values);
}

void caliq_channel_clear(cali_id_t channel) {
  use_channel(channel, [](Channel& found) { found.clear(); });
}

void caliq_channel_query(cali_id_t channel, const char* query, int options, caliq_text_fn receive,
                         void* context) {
  StringOutput output;
  use_channel(channel, [&](Channel& found) {
    found.query(std::string(required(query, "a query")), clears(options), output);
  });
  receive(context, output.text.data(), output.text.size());
}

void caliq_channel_region_times(cali_id_t channel, const char* attribute, int inclusive,
                                caliq_time_fn receive, void* context, double totals[2]) {
  std::map<std::string, Nanoseconds> times;
  Nanoseconds inside = 0;
  Nanoseconds all = 0;
  use_channel(channel, [&](Channel& found) {
    const std::string_view kind = required(attribute, "the name of an attribute");
    for (const auto& [where, row] : found.rows()) {
      const Node* region = nearest(where.first, kind);
      all += row.stretches.sum;
      if (region == nullptr) continue;
      inside += row.stretches.sum;
      if (inclusive == 0) {
        times[to_string(region->value)] += row.stretches.sum;
      } else if (region == where.first && !is_recursive(*region, kind)) {
        times[to_string(region->value)] += row.inclusive;
      }
    }
  });
  totals[0] = static_cast<double>(inside) / 1e9;
  totals[1] = static_cast<double>(all) / 1e9;
  for (const auto& [name, time] : times)
    receive(context, name.c_str(), static_cast<double>(time) / 1e9);
}

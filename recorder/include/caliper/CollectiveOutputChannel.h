#ifndef CALIQ_COLLECTIVE_OUTPUT_CHANNEL_H
#define CALIQ_COLLECTIVE_OUTPUT_CHANNEL_H

#include "ConfigManager.h"
#include "cali-mpi.h"

namespace cali {

/// A channel whose reports come only from `collective_flush`, for the ranks of any communicator.
class CollectiveOutputChannel {
 public:
  /// One with the settings of `model`, which may be null.
  static std::shared_ptr<CollectiveOutputChannel> from(const ConfigManager::ChannelPtr& model) {
    if (!model) return nullptr;
    // MPI_Finalize would merge the whole world, and wait for the ranks that have no such channel.
    config_map_t settings = model->copy_config();
    settings["CALI_CHANNEL_FLUSH_ON_EXIT"] = settings["CALI_MPIREPORT_WRITE_ON_FINALIZE"] = "false";
    return std::make_shared<CollectiveOutputChannel>(
        ChannelController(model->name().c_str(), 0, settings));
  }

  explicit CollectiveOutputChannel(const ChannelController& channel) : channel_(channel) {}

  void start() { channel_.start(); }
  void stop() { channel_.stop(); }

  /// All ranks of the communicator call it, and its first one writes.
  void collective_flush(MPI_Comm communicator) {
    if (communicator != MPI_COMM_NULL)
      caliq_channel_flush_among(channel_.id(), &communicator, nullptr, nullptr);
  }

  /// The same, but to `out` in place of the channel's output.
  std::ostream& collective_flush(std::ostream& out, MPI_Comm communicator) {
    std::string text;
    if (communicator != MPI_COMM_NULL)
      caliq_channel_flush_among(channel_.id(), &communicator, detail::append_text, &text);
    return out << text;
  }

 private:
  ChannelController channel_;
};

/// The first channel of a configuration; or null, and why.
inline std::pair<std::shared_ptr<CollectiveOutputChannel>, std::string>
make_collective_output_channel(const char* config) {
  ConfigManager manager;
  const ConfigManager::ChannelList channels = manager.parse(config);
  if (manager.error()) return {nullptr, manager.error_msg()};
  if (channels.empty()) return {nullptr, "the configuration has no recipe"};
  return {CollectiveOutputChannel::from(channels.front()), ""};
}

}  // namespace cali

#endif

#ifndef CALIQ_MPI_CHANNEL_MANAGER_H
#define CALIQ_MPI_CHANNEL_MANAGER_H

#include "ConfigManager.h"
#include "cali-mpi.h"

namespace cali {

/// Runs copies of channels on the ranks of one communicator, which must last until the last flush.
/// With MPI_COMM_NULL it does nothing. Copies of it share their state.
class MpiChannelManager {
 public:
  explicit MpiChannelManager(MPI_Comm communicator)
      : communicator_(communicator), channels_(std::make_shared<Channels>()) {}

  void add(const ConfigManager& manager) {
    for (const ConfigManager::ChannelPtr& channel : manager.get_all_channels()) add(channel);
  }

  void add(const ConfigManager::ChannelPtr& channel) {
    if (!channel || communicator_ == MPI_COMM_NULL) return;
    // MPI_Finalize would merge the whole world, and wait for the ranks that have no such channel.
    config_map_t settings = channel->copy_config();
    settings["CALI_CHANNEL_FLUSH_ON_EXIT"] = settings["CALI_MPIREPORT_WRITE_ON_FINALIZE"] = "false";
    channels_->emplace_back(channel->name().c_str(), 0, settings);
  }

  void start() {
    for (ChannelController& channel : *channels_) channel.start();
  }
  void stop() {
    for (ChannelController& channel : *channels_) channel.stop();
  }

  /// All ranks of the communicator call it, and its first one writes.
  void collective_flush() {
    for (const ChannelController& channel : *channels_)
      caliq_channel_flush_among(channel.id(), &communicator_);
  }

 private:
  typedef std::vector<ChannelController> Channels;

  MPI_Comm communicator_;
  std::shared_ptr<Channels> channels_;
};

}  // namespace cali

#endif

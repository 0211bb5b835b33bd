#ifndef CALIQ_MPI_CHANNEL_MANAGER_H
#define CALIQ_MPI_CHANNEL_MANAGER_H

#include "CollectiveOutputChannel.h"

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
    if (channel && communicator_ != MPI_COMM_NULL)
      channels_->push_back(CollectiveOutputChannel::from(channel));
  }

  void start() {
    for (const auto& channel : *channels_) channel->start();
  }
  void stop() {
    for (const auto& channel : *channels_) channel->stop();
  }

  /// All ranks of the communicator call it, and its first one writes.
  void collective_flush() {
    for (const auto& channel : *channels_) channel->collective_flush(communicator_);
  }

 private:
  typedef std::vector<std::shared_ptr<CollectiveOutputChannel>> Channels;

  MPI_Comm communicator_;
  std::shared_ptr<Channels> channels_;
};

}  // namespace cali

#endif

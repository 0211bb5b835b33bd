#pragma once

#include "query/partial/peers.hpp"
#include "recorder/mpi/functions.hpp"

namespace caliq::recorder {

/// The ranks of a communicator, on a copy of their own, so that no message of the program's is ever
/// matched. All must make it together. One rank alone calls no MPI function.
class MpiPeers final : public Peers {
 public:
  /// It refers to `mpi`. It must be destroyed before MPI_Finalize, or never.
  MpiPeers(const MpiFunctions& mpi, MPI_Comm ranks, int own_rank, int count)
      : Peers(own_rank, count), mpi_(mpi) {
    if (size == 1) return;
    mpi_.Comm_dup(ranks, &communicator_);
    mpi_.Comm_set_errhandler(communicator_, mpi_.errors_are_fatal);
  }

  MpiPeers(const MpiPeers&) = delete;
  MpiPeers& operator=(const MpiPeers&) = delete;
  ~MpiPeers() override {
    if (size > 1) mpi_.Comm_free(&communicator_);
  }

  void send(int to, std::string_view message) override {
    for (int tag = continued; tag == continued;) {
      const std::string_view part = message.substr(0, largest_part);
      message.remove_prefix(part.size());
      tag = message.empty() ? complete : continued;
      mpi_.Send(part.data(), static_cast<int>(part.size()), mpi_.byte, to, tag, communicator_);
    }
  }

  std::string receive(int from) override {
    std::string message;
    MPI_Status status{};
    do {
      int count = 0;
      mpi_.Probe(from, MPI_ANY_TAG, communicator_, &status);
      mpi_.Get_count(&status, mpi_.byte, &count);
      const std::size_t before = message.size();
      message.resize(before + count);
      mpi_.Recv(&message[before], count, mpi_.byte, from, status.MPI_TAG, communicator_, &status);
    } while (status.MPI_TAG == continued);
    return message;
  }

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }

 private:
  static constexpr std::size_t largest_part = 1 << 30;  ///< MPI counts in ints
  static constexpr int complete = 0;
  static constexpr int continued = 1;

  const MpiFunctions& mpi_;
  MPI_Comm communicator_{};
};

}  // namespace caliq::recorder

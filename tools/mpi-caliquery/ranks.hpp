#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <optional>

#include "recorder/mpi/mpi_peers.hpp"

namespace caliq {

/// The ranks of the job, with an alarm. All make it together, and destroy it before MPI_Finalize.
///
/// Some times a second they vote on which rank, if any, has failed, and then hear its error. None
/// waits for a vote, but moves it on while it reads and while it waits for a message. Rank 0's end
/// counts as a failure, and so stops the others.
class Ranks final : public Peers {
 public:
  Ranks(int own_rank, int count);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() override;

  void send(int to, std::string_view message) override;
  std::string receive(int from) override;
  void raise_alarm(const std::string& error) override;
  void check_alarm() override;

 private:
  using Clock = std::chrono::steady_clock;
  enum class Step : std::uint8_t { resting, voting, hearing, alarmed };

  void move_on(bool is_urgent);

  std::mutex mutex_;
  recorder::MpiPeers peers_;
  Step step_ = Step::resting;
  Clock::time_point since_ = Clock::now();
  MPI_Request request_ = MPI_REQUEST_NULL;
  int failed_rank_ = 0;  ///< `size` for none
  std::optional<std::string> own_error_;
  std::array<char, 16 << 10> heard_error_{};
};

}  // namespace caliq

#pragma once

// What the recorder knows of MPI. Only recorder/mpi changes it, and only that includes mpi.h.

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "query/partial/peers.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {

/// The MPI calls that a channel measures.
struct MpiCalls {
  bool is_any = false;
  std::vector<std::string> included;  ///< all, if it is empty
  std::vector<std::string> excluded;
  bool with_messages = false;

  [[nodiscard]] bool has(std::string_view name) const;
};

/// The ranks of MPI_COMM_WORLD.
struct World {
  enum class Phase : std::uint8_t {
    absent,   ///< the process has no MPI library
    loaded,   ///< before MPI_Init
    running,  ///< ranks can talk
    ended,    ///< they no longer can
  };

  /// What only a process with an MPI library can do.
  class Library {
   public:
    /// Notices an MPI_Init that went by unseen.
    virtual void catch_up() = 0;
    /// While it is running. All ranks must make the first call together.
    virtual Peers& peers() = 0;
    /// The same for the MPI_Comm at this address. They must not outlast MPI.
    virtual std::unique_ptr<Peers> peers_of(const void* communicator) = 0;
    /// From now on these calls are regions.
    virtual void measure(const MpiCalls& calls) = 0;

   protected:
    ~Library() = default;
  };

  std::atomic<Phase> phase = Phase::absent;
  std::atomic<int> rank = -1;  ///< before MPI_Init, what the launcher says, if anything
  std::atomic<int> size = 1;
  const char* why_ended = "MPI_Finalize has been called";
  Library* library = nullptr;

  [[nodiscard]] bool has_begun() const { return phase == Phase::running || phase == Phase::ended; }
};

inline constinit World world;

inline constexpr std::string_view mpi_function_name = "mpi.function";
inline constexpr std::string_view mpi_rank_name = "mpi.rank";

/// Gives all threads `mpi.rank`, and the run `mpi.world.size`, if those are known.
void publish_rank();

const Key& rank_key();

/// `say_once` for a remark that every rank would make: only the first does.
void say_for_all_ranks(const std::string& message);

}  // namespace caliq::recorder

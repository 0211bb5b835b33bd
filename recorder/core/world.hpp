#pragma once

// What the recorder knows of MPI. Only recorder/mpi includes mpi.h.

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
    /// Waits until all ranks have come. Null if they came for different purposes, or if the job is
    /// terminated meanwhile; the phase is `ended` then.
    virtual Peers* meet(std::uint64_t purpose) = 0;
    /// The same for the MPI_Comm at this address. They must not outlast MPI.
    virtual std::unique_ptr<Peers> meet_in(const void* communicator) = 0;
    /// The last meeting, so that no rank waits for one that has nothing more to merge.
    virtual void part() = 0;
    /// From now on these calls are regions.
    virtual void measure(const MpiCalls& calls) = 0;

   protected:
    ~Library() = default;
  };

  std::atomic<Phase> phase = Phase::absent;
  std::atomic<int> rank = -1;  ///< before MPI_Init, what the launcher says, if anything
  std::atomic<int> size = 1;
  const char* why_ended = "MPI_Finalize has been called";
  std::atomic<Library*> library = nullptr;
  /// Finds a library that has been loaded since, and the callers of a known one. Null without MPI.
  void (*look_again)() = nullptr;

  void catch_up() const {
    if (Library* known = library) known->catch_up();
  }

  void end(const char* cause) {
    why_ended = cause;
    phase = Phase::ended;
  }

  [[nodiscard]] bool has_begun() const { return phase == Phase::running || phase == Phase::ended; }
};

inline constinit World world;

inline constexpr std::string_view mpi_function_name = "mpi.function";
inline constexpr std::string_view mpi_rank_name = "mpi.rank";

/// Takes the rank and the size from the launcher, if it has started the process.
void ask_launcher();

/// Whether a launcher has started other processes too.
bool is_one_of_several();

/// Whether the process has MPI, or may yet load it.
inline bool may_merge() {
  return world.phase != World::Phase::absent || (world.rank < 0 && is_one_of_several());
}

/// Gives all threads `mpi.rank`, and the run `mpi.world.size`, if those are known.
void publish_rank();

const Key& rank_key();

/// `say_once` for a remark that every rank would make: only the first does.
void say_for_all_ranks(const std::string& message);

}  // namespace caliq::recorder

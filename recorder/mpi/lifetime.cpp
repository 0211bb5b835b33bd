// How the recorder learns of MPI's start and end in a program that never says so.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <tuple>

#include "recorder/core/guest.hpp"
#include "recorder/core/message.hpp"
#include "recorder/core/termination.hpp"
#include "recorder/mpi/messages.hpp"
#include "recorder/mpi/mpi_peers.hpp"
#include "recorder/runtime.hpp"

namespace caliq::recorder {
namespace {

/// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
int on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  guarded(merge_ranks);
  return MPI_SUCCESS;
}

void leave_world_in_child() {
  world.end("this process is a fork of a rank");
}

/// A barrier that a signal ends, which would else find the recorder busy and cost the results.
bool wait_for_all(MPI_Comm ranks) {
  MPI_Request request{};
  pmpi.Ibarrier(ranks, &request);
  // Each rank has more patience than the one before, so that few speak.
  double remark_at = pmpi.Wtime() + 60.0 * (world.rank + 1);
  for (int is_done = 0; pmpi.Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
    if (is_terminating()) {
      world.end("the job was terminated");
      return false;
    }
    if (pmpi.Wtime() < remark_at) continue;
    remark_at = HUGE_VAL;
    say_once("rank " + std::to_string(world.rank) +
             " still waits for the others, to merge a report; if some of them do not run its "
             "recipe, give it aggregate_across_ranks=false");
  }
  return true;
}

// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): it is never destroyed
class UsableLibrary final : public World::Library {
 public:
  void catch_up() override {
    if (world.phase != World::Phase::loaded) return;
    const std::lock_guard lock(mutex_);
    int has_begun = 0;
    int has_ended = 0;
    pmpi.Initialized(&has_begun);
    pmpi.Finalized(&has_ended);
    if (has_begun == 0 || world.phase != World::Phase::loaded) return;
    if (has_ended == 0) join();
    world.phase = has_ended == 0 ? World::Phase::running : World::Phase::ended;
    if (world.rank < 0) world.rank = 0;
    publish_rank();
  }

  Peers* meet(std::uint64_t purpose) override {
    if (world.size > 1 && !wait_for_all(peers_ != nullptr ? peers_->communicator() : pmpi.world))
      return nullptr;
    if (peers_ == nullptr) peers_ = new MpiPeers(pmpi, pmpi.world, world.rank, world.size);
    if (peers_->agree(purpose)) return peers_;
    world.end("they run different recipes, or flush them at different times");
    return nullptr;
  }

  std::unique_ptr<Peers> meet_in(const void* communicator) override {
    MPI_Comm ranks = *static_cast<const MPI_Comm*>(communicator);
    if (!wait_for_all(ranks)) return nullptr;
    const auto [rank, size] = place_in(ranks);
    return std::make_unique<MpiPeers>(pmpi, ranks, rank, size);
  }

  /// Only ranks that have met before are known to run the recorder at all.
  void part() override {
    if (peers_ != nullptr) meet(0);
  }

  void measure(const MpiCalls& calls) override {
    if (calls.with_messages && !std::exchange(follows_messages_, true)) {
      MessageKeys::get();
      follow_point_to_point();
      follow_collectives();
      follow_transfers();
    }
    measure_calls(calls);
  }

 private:
  /// This rank, and how many there are.
  static std::pair<int, int> place_in(MPI_Comm communicator) {
    std::pair place(0, 1);
    pmpi.Comm_rank(communicator, &place.first);
    pmpi.Comm_size(communicator, &place.second);
    return place;
  }

  static void join() {
    std::tie(world.rank, world.size) = place_in(pmpi.world);
    int threading = MPI_THREAD_MULTIPLE;
    pmpi.Query_thread(&threading);
    calls_may_overlap = threading == MPI_THREAD_MULTIPLE;
    int key = 0;
    const auto is_not_copied = [](MPI_Comm, int, void*, void*, void*, int* is_copied) {
      *is_copied = 0;
      return MPI_SUCCESS;
    };
    pmpi.Comm_create_keyval(is_not_copied, on_finalize, &key, nullptr);
    pmpi.Comm_set_attr(pmpi.self, key, nullptr);
    pthread_atfork(nullptr, nullptr, leave_world_in_child);
    renew_interception();
  }

  std::mutex mutex_;
  MpiPeers* peers_ = nullptr;  ///< never destroyed
  bool follows_messages_ = false;
};

constinit UsableLibrary usable_library;

bool environment_mentions_mpi() {
  return std::ranges::any_of(
      std::array{"CALI_CONFIG", "CALI_CONFIG_PROFILE", "CALI_SERVICES_ENABLE"},
      [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && std::strstr(value, "mpi") != nullptr;
      });
}

template <auto Member, class... Arguments>
int initialize(Arguments... arguments) {
  // A rank may call MPI before its first annotation, or have none. Starting for every recipe would
  // be too early for the programs that configure the recorder after MPI_Init.
  if (environment_mentions_mpi()) guarded(start);
  const int result = (pmpi.*Member)(arguments...);
  guarded([] { usable_library.catch_up(); });
  return result;
}

void look_for_mpi() {
  if (world.library != nullptr) return renew_interception();
  const MpiPresence presence = find_mpi();
  if (presence == MpiPresence::none) return;
  // So that files and records from before MPI_Init have their rank too.
  ask_launcher();
  if (presence == MpiPresence::foreign) {
    if (world.size > 1) world.end("caliq was built with another MPI library than this program");
    return;
  }
  world.library = &usable_library;
  world.phase = World::Phase::loaded;
  wrapped = pmpi;
  wrapped.Init = initialize<&MpiFunctions::Init>;
  wrapped.Init_thread = initialize<&MpiFunctions::Init_thread>;
  wrapped.Abort = [](auto communicator, auto code) {
    finish_before_abort();
    return pmpi.Abort(communicator, code);
  };
  for (const char* name : {"MPI_Abort", "MPI_Init", "MPI_Init_thread"}) intercept(name);
  renew_interception();
  usable_library.catch_up();
}

[[gnu::constructor]] void look_for_mpi_at_load() {
  world.look_again = look_for_mpi;
  guarded(look_for_mpi);
}

}  // namespace
}  // namespace caliq::recorder

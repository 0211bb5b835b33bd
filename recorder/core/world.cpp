#include "recorder/core/world.hpp"

#include <caliper/common/cali_types.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "recorder/core/guest.hpp"
#include "recorder/core/roster.hpp"

namespace caliq::recorder {
namespace {

/// The rank and the size; -1 and 1 without a launcher.
std::pair<int, int> place_by_launcher() {
  constexpr std::array<std::pair<const char*, const char*>, 4> variables{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank_variable, size_variable] : variables) {
    const char* rank = std::getenv(rank_variable);
    const char* size = std::getenv(size_variable);
    if (rank == nullptr || size == nullptr) continue;
    return {static_cast<int>(parse_number(rank).cell),
            std::max(static_cast<int>(parse_number(size).cell), 1)};
  }
  return {-1, 1};
}

}  // namespace

void ask_launcher() {
  const auto [rank, size] = place_by_launcher();
  world.rank = rank;
  world.size = size;
}

bool is_one_of_several() {
  return place_by_launcher().second > 1;
}

bool MpiCalls::has(std::string_view name) const {
  const auto is_in = [&](const std::vector<std::string>& names) {
    return std::ranges::contains(names, name);
  };
  return is_any && (included.empty() || is_in(included)) && !is_in(excluded);
}

const Key& rank_key() {
  return registry().define(mpi_rank_name, Type::int64,
                           property::as_value | property::skip_events | CALI_ATTR_SCOPE_PROCESS);
}

void say_for_all_ranks(const std::string& message) {
  if (world.rank <= 0) say_once(message);
}

void publish_rank() {
  if (world.rank < 0) return;
  roster().share(rank_key(), Value::of(std::int64_t{world.rank}));
  registry().set_global("mpi.world.size", Value::of(std::int64_t{world.size}));
}

}  // namespace caliq::recorder

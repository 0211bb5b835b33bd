#include "recorder/core/world.hpp"

#include <caliper/common/cali_types.h>

#include <algorithm>

#include "recorder/core/guest.hpp"
#include "recorder/core/roster.hpp"

namespace caliq::recorder {

bool MpiCalls::has(std::string_view name) const {
  const auto is_in = [&](const std::vector<std::string>& names) {
    return std::find(names.begin(), names.end(), name) != names.end();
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

#pragma once

#include "query/query.hpp"
#include "tools/common/launch.hpp"

namespace caliq {

using RunQuery = std::function<decltype(run_query)>;

/// All of cali-query, for any way to run a plain query. Gives the exit status.
int run_query_command(const char* name, int argc, const char* const* argv, const RunQuery& query,
                      const Launch& launch = {});

}  // namespace caliq

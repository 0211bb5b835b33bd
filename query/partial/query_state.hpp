#pragma once

#include "calql/ast.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {

// All of a query but its places in the source. Its text would lack what only flags can say.

void save_query(StateWriter& out, calql::Query query);
calql::Query load_query(StateReader& in);

}  // namespace caliq

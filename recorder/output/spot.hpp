#pragma once

#include <string_view>

#include "query/in_memory.hpp"

namespace caliq::recorder {

/// The results of the recipe `spot` as one table, with the globals that Spot and Thicket look for.
/// `series` may be null.
Table spot_table(const Table& regions, const Table* series, std::string_view options);

}  // namespace caliq::recorder

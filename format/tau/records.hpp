#pragma once

#include <optional>
#include <span>
#include <vector>

#include "format/io/directory.hpp"
#include "format/tau/call_tree.hpp"

namespace caliq::tau {

/// What was read of one thread.
struct ThreadContent {
  std::optional<TauFileName> id;
  std::vector<Profile> profiles = {};  ///< one for each metric
  std::vector<Call> calls = {};
};

/// Their cells are in `arena`.
std::vector<Record> records_of(const ThreadContent& thread, Catalog::Editor& editor,
                               const ReadRequest& request, Arena& arena);

/// The thread's metadata, as far as they hold for its run.
std::vector<Metadatum> globals_of(const ThreadContent& thread);

}  // namespace caliq::tau

#include "query/gate/completeness.hpp"

#include <caliq/error.hpp>
#include <map>
#include "format/support/fill_in.hpp"
#include "query/run_globals.hpp"

namespace caliq {
namespace {

/// A run that was killed, or gave up, would pass for a fast one. If no run closes all its regions,
/// that is just how the program is written.
void require_finished_runs(const Side& before, const Side& after) {
  const Run* unfinished = nullptr;
  bool has_finished = false;
  for (const Side* side : {&before, &after}) {
    for (const Run& run : side->runs) {
      const bool is_open = static_cast<bool>(global_of(run, "caliq.unclosed"));
      has_finished |= !is_open;
      if (is_open && unfinished == nullptr) unfinished = &run;
    }
  }
  if (unfinished != nullptr && has_finished) {
    throw Error(std::string(unfinished->file.text()),
                "this run ended inside a region, unlike others; a comparison needs complete data");
  }
}

/// So would a job that lost the file of a rank. It is held against the others of its size, or if
/// that is unknown, of its folder.
void require_all_ranks(const Side& before, const Side& after) {
  std::map<std::pair<std::string_view, std::string>, std::size_t> expected;
  for (const Side* side : {&before, &after}) {
    for (const MeasuredJob& job : side->jobs) {
      if (!job.is_by_rank) continue;
      const Run& run = side->runs[job.runs.front()];
      auto key = folder_and_size(run);
      if (!key.second.empty()) key.first = {};
      const std::size_t ranks = expected.try_emplace(key, job.runs.size()).first->second;
      if (ranks == job.runs.size()) continue;
      throw Error(std::string(run.file.text()),
                  fill_in("its job has the files of {} ranks, and another has {}; a comparison "
                          "needs complete data",
                          job.runs.size(), ranks));
    }
  }
}

}  // namespace

void require_complete_runs(const Side& before, const Side& after) {
  require_finished_runs(before, after);
  require_all_ranks(before, after);
}

}  // namespace caliq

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

/// So would a job that lost the file of a rank. It is held against the others of its size. If that
/// is unknown, as it is for TAU, against those with the same last rank, and those in its folder.
void require_all_ranks(const Side& before, const Side& after) {
  using Job = std::pair<const Run*, std::size_t>;  // with the number of its ranks
  const auto hold_against = [](Job first, Job other) {
    if (first.second == other.second) return;
    const auto [fewer, more] =
        std::minmax(first, other, [](Job a, Job b) { return a.second < b.second; });
    throw Error(std::string(fewer.first->file.text()),
                fill_in("its job has the files of {} ranks, and another has {}; a comparison "
                        "needs complete data",
                        fewer.second, more.second));
  };
  std::map<std::string, Job> by_size;
  std::map<std::int64_t, Job> by_last_rank;
  std::map<std::string_view, Job> by_folder;
  for (const Side* side : {&before, &after}) {
    std::map<std::string_view, Job> by_folder_of_side;  // a TAU folder may lie beside the baseline
    for (const MeasuredJob& measured : side->jobs) {
      const Job job{&side->runs[measured.runs.front()], measured.ranks};
      const auto [folder, size] = folder_and_size(*job.first);
      const auto check = [&](auto& firsts, const auto& key) {
        hold_against(firsts.try_emplace(key, job).first->second, job);
      };
      if (!size.empty()) {
        // One file for all ranks is whole, though some may have no records in it.
        if (measured.is_by_rank) check(by_size, size);
      } else if (measured.ranks > 0) {
        check(by_last_rank, measured.last_rank);
        check(by_folder_of_side, folder);
        if (measured.is_by_rank) check(by_folder, folder);
      }
    }
  }
}

}  // namespace

void require_complete_runs(const Side& before, const Side& after) {
  require_finished_runs(before, after);
  require_all_ranks(before, after);
}

}  // namespace caliq

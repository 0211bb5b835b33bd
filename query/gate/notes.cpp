#include "query/gate/notes.hpp"

#include <algorithm>
#include "format/support/fill_in.hpp"
#include "query/output/display.hpp"
#include "query/run_globals.hpp"

namespace caliq {
namespace {

std::string list_values(const GlobalValues& values) {
  constexpr std::size_t most_shown = 3;
  std::string text = values.distinct.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(values.distinct.size(), most_shown); ++i)
    text += (i > 0 ? ", " : "") + shorten(printable(to_string(values.distinct[i])), 40);
  return values.distinct.size() > most_shown ? text + ", ..." : text;
}

}  // namespace

/// One that is new in every run of both sides, such as a start time, says nothing of either.
std::vector<std::string> differing_globals(const Side& before, const Side& after) {
  std::vector<std::string> notes;
  auto old_globals = survey_globals(before.runs);
  auto new_globals = survey_globals(after.runs);
  for (const auto& [name, values] : new_globals) old_globals.try_emplace(name);
  for (const auto& [name, old_values] : old_globals) {
    const GlobalValues& new_values = new_globals[name];
    const auto same = [](Value a, Value b) { return to_string(a) == to_string(b); };
    const auto varies = [](const GlobalValues& values) {
      return 2 * values.distinct.size() > values.runs;
    };
    const bool is_incidental =
        std::max(old_values.distinct.size(), new_values.distinct.size()) > 1 &&
        varies(old_values) && varies(new_values);
    if (is_incidental || name.starts_with("starttime") ||
        std::ranges::equal(old_values.distinct, new_values.distinct, same))
      continue;
    notes.push_back(fill_in("the global {} differs: {} in the baseline, {} now", name,
                            list_values(old_values), list_values(new_values)));
  }
  return notes;
}

std::string verdict(std::span<const RegionChange> rows, double threshold) {
  const auto count = [&](Finding status) {
    return std::count_if(rows.begin(), rows.end(),
                         [&](const RegionChange& row) { return row.status == status; });
  };
  const std::string text =
      fill_in("{} regressed by more than {:g}%", count(Finding::regression), 100 * threshold);
  const auto unclear = count(Finding::inconclusive);
  return unclear == 0
             ? text
             : fill_in("{}, and {} may have, but the runs are too few or too noisy to tell", text,
                       unclear);
}

std::string total_change(std::span<const RegionChange> rows) {
  double before = 0;
  double after = 0;
  for (const RegionChange& row : rows) {
    before += row.before.median;
    after += row.after.median;
  }
  return fill_in("the medians of all regions add up to {:.4g} in the baseline, and {:.4g} now",
                 before, after);
}

}  // namespace caliq

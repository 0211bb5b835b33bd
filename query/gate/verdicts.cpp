#include "query/gate/verdicts.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cmath>

namespace caliq {
namespace {

Finding judge(const Change& change, const GateOptions& gate) {
  if (gate.fail_above && is_regression(change, *gate.fail_above)) return Finding::regression;
  if (gate.fail_above && change.estimate > *gate.fail_above) return Finding::inconclusive;
  if (!change.interval) return Finding::same;
  if (change.interval->low > 0) return Finding::slower;
  return change.interval->high < 0 ? Finding::faster : Finding::same;
}

double growth(const RegionChange& row) {
  return row.after.median - row.before.median;
}

/// New regions and small ones have nothing to be held against but the total, which has regressed.
/// If together they add more than is `allowed`, those that grew most are regressions, until the
/// rest would pass.
void blame_untested(std::vector<RegionChange>& rows, double allowed) {
  std::vector<RegionChange*> untested;
  double added = 0;
  for (RegionChange& row : rows) {
    if (row.change && row.status != Finding::ignored) continue;
    untested.push_back(&row);
    added += growth(row);
  }
  std::ranges::stable_sort(untested,
                           [](const auto* a, const auto* b) { return growth(*a) > growth(*b); });
  for (RegionChange* row : untested) {
    if (added <= allowed || growth(*row) <= 0) break;
    row->status = Finding::regression;
    added -= growth(*row);
  }
}

}  // namespace

/// A run that lacks a region spent nothing in it.
std::vector<RegionChange> pair_up(Side& before, Side& after) {
  const auto summary = [](std::vector<double> values, const Side& side) {
    values.resize(side.jobs.size());
    return Summary(std::move(values));
  };
  std::vector<RegionChange> rows;
  IdTable<std::size_t> numbers;
  const Summary absent({0.0});
  for (Side::Region& region : before.regions) {
    rows.push_back({region.path, summary(std::move(region.values), before), absent});
    numbers[region.path->id] = rows.size();
  }
  for (Side::Region& region : after.regions) {
    const std::size_t number = numbers[region.path->id];
    RegionChange& row = number != 0 ? rows[number - 1]
                                    : rows.emplace_back(RegionChange{region.path, absent, absent});
    row.after = summary(std::move(region.values), after);
  }
  return rows;
}

bool total_has_regressed(const Summary& before, const Summary& after, std::size_t tested,
                         const GateOptions& gate) {
  return gate.fail_above && before.median > 0 &&
         is_regression(estimate_change(before, after, tested), *gate.fail_above);
}

std::size_t judge_all(std::vector<RegionChange>& rows, const Summary& old_totals,
                      const Summary& new_totals, const GateOptions& gate) {
  double old_total = 0;
  double new_total = 0;
  for (const RegionChange& row : rows) {
    old_total += std::abs(row.before.median);
    new_total += std::abs(row.after.median);
  }
  const auto is_shared = [](const RegionChange& row) {
    return row.before.median != 0 && row.after.median != 0;
  };
  const auto matters = [&](const RegionChange& row) {
    return std::abs(row.before.median) >= gate.ignore_below * old_total ||
           std::abs(row.after.median) >= gate.ignore_below * new_total;
  };
  if (std::ranges::none_of(rows, is_shared)) throw Error("the two sides have no region in common");
  const auto tested = static_cast<std::size_t>(
      std::count_if(rows.begin(), rows.end(),
                    [&](const RegionChange& row) { return is_shared(row) && matters(row); }));
  if (tested == 0)
    throw Error("every region that both sides have is too small to compare; see --ignore-below");
  for (RegionChange& row : rows) {
    if (is_shared(row)) {
      row.change = estimate_change(row.before, row.after, tested);
      row.status = matters(row) ? judge(*row.change, gate) : Finding::ignored;
    } else if (row.before.median != row.after.median) {
      row.status = row.before.median != 0 ? Finding::vanished : Finding::appeared;
    }
  }
  if (gate.fail_above && total_has_regressed(old_totals, new_totals, tested, gate))
    blame_untested(rows, *gate.fail_above * old_totals.median);
  std::ranges::stable_sort(rows, [](const RegionChange& a, const RegionChange& b) {
    const auto key = [](const RegionChange& row) {
      return std::pair(row.status, -std::abs(growth(row)));
    };
    return key(a) < key(b);
  });
  return tested;
}

}  // namespace caliq

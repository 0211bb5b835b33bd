#pragma once

#include "query/gate/estimate.hpp"
#include "query/gate/gate.hpp"
#include "query/gate/side.hpp"

namespace caliq {

/// In the order in which rows are printed.
enum class Finding : std::uint8_t {
  regression,
  inconclusive,
  slower,
  appeared,
  vanished,
  faster,
  same,
  ignored
};

/// One region, on both sides.
struct RegionChange {
  const Node* path;
  Summary before;
  Summary after;
  std::optional<Change> change = {};
  Finding status = Finding::ignored;
};

/// Takes the values out of the sides.
std::vector<RegionChange> pair_up(Side& before, Side& after);

/// Gives each row its change and status, and sorts them. Says how many regions were tested.
std::size_t judge_all(std::vector<RegionChange>& rows, const Summary& old_totals,
                      const Summary& new_totals, const GateOptions& gate);

/// The totals of the runs, judged like one of `tested` regions. They show a slowdown that is in
/// another region in each run, and so in no median.
bool total_has_regressed(const Summary& before, const Summary& after, std::size_t tested,
                         const GateOptions& gate);

}  // namespace caliq

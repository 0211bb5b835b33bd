#pragma once

// The statistics of the regression gate; doc/regression-gate.md explains them.

#include <cstddef>
#include <optional>
#include <vector>

namespace caliq {

/// One side's values for a region, one from each run.
struct Summary {
  explicit Summary(std::vector<double> values);

  std::size_t runs;
  double median;
  double variance = 0;  ///< of the median; 0 with one run
  double freedom = 0;   ///< degrees of freedom of that variance
};

/// As fractions of the old median.
struct Change {
  struct Interval {
    double low;
    double high;
  };

  double estimate;
  std::optional<Interval> interval;  ///< unless each side has one run
};

/// The intervals of all `regions_tested` hold together with this probability.
inline constexpr double confidence = 0.99;

/// The old median must not be 0.
Change estimate_change(const Summary& before, const Summary& after, std::size_t regions_tested);

/// The estimate exceeds the threshold, and the interval, if there is one, excludes zero.
bool is_regression(const Change& change, double threshold);

}  // namespace caliq

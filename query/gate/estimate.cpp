#include "query/gate/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace caliq {
namespace {

/// For normal noise: the variance of a median, over that of a mean with a fifth trimmed off each
/// end.
constexpr double median_penalty = 1.37;

}  // namespace

/// The spread comes from winsorised values, as in Yuen's test, so that one disturbed run hides
/// nothing.
Summary::Summary(std::vector<double> values) : runs(values.size()) {
  std::ranges::sort(values);
  median = std::midpoint(values[(runs - 1) / 2], values[runs / 2]);
  if (runs == 1) return;
  const std::size_t trimmed = runs / 5;
  const double lowest = values[trimmed];
  const double highest = values[runs - 1 - trimmed];
  for (double& value : values) value = std::clamp(value, lowest, highest) - median;
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(runs);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto kept = static_cast<double>(runs - 2 * trimmed);
  freedom = kept - 1;
  variance = (runs > 2 ? median_penalty : 1) * squares / (kept * freedom);
}

Change estimate_change(const Summary& before, const Summary& after, std::size_t regions_tested) {
  const double scale = std::abs(before.median);
  Change change{(after.median - before.median) / scale, std::nullopt};
  if (before.runs == 1 && after.runs == 1) return change;

  double variance = before.variance + after.variance;
  double freedom = before.freedom + after.freedom;
  if (before.runs == 1 || after.runs == 1) {
    variance *=
        static_cast<double>(before.runs + after.runs);  // the lone run is as noisy as the others
  } else if (variance > 0) {
    const double share = before.variance / variance;  // Welch and Satterthwaite
    freedom = 1 / (share * share / before.freedom + (1 - share) * (1 - share) / after.freedom);
  }
  const double tail = (1 - confidence) / 2 / static_cast<double>(regions_tested);  // Bonferroni
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double quantile =
      -boost::math::quantile(boost::math::students_t_distribution<double, Policy>(freedom), tail);
  const double margin = quantile * std::sqrt(variance) / scale;
  change.interval = {change.estimate - margin, change.estimate + margin};
  return change;
}

bool is_regression(const Change& change, double threshold) {
  return change.estimate > threshold && (!change.interval || change.interval->low > 0);
}

}  // namespace caliq

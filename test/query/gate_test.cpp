// The regression gate's error rates, by seeded simulation.

#include <gtest/gtest.h>

#include <random>

#include "query/gate/estimate.hpp"

namespace caliq::test {
namespace {

constexpr std::size_t runs = 20;
constexpr std::size_t regions = 200;
constexpr int comparisons = 300;

class Simulation {
 public:
  /// In how many comparisons some region of the first `watched` is reported. The first is
  /// `slowdown` slower.
  int count_alarms(double threshold, double slowdown, std::size_t watched) {
    int alarms = 0;
    for (int i = 0; i < comparisons; ++i) {
      bool is_raised = false;
      for (std::size_t region = 0; region < watched; ++region) {
        const Summary before = measure(1);
        const Summary after = measure(region == 0 ? 1 + slowdown : 1);
        is_raised |= is_regression(estimate_change(before, after, regions), threshold);
      }
      alarms += is_raised ? 1 : 0;
    }
    return alarms;
  }

 private:
  Summary measure(double mean) {
    std::vector<double> values(runs);
    for (double& value : values) value = mean * noise_(random_);
    return Summary(std::move(values));
  }

  std::mt19937_64 random_{2027};  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, to repeat
  std::normal_distribution<double> noise_{1, 0.03};
};

TEST(Gate, RaisesAFalseAlarmInUnderOneOfAHundredComparisons) {
  const int alarms = Simulation().count_alarms(0.05, 0, regions);
  RecordProperty("alarms", alarms);
  EXPECT_LT(100 * alarms, comparisons);
}

TEST(Gate, CatchesATenPercentSlowdownInOver95OfAHundred) {
  const int alarms = Simulation().count_alarms(0.05, 0.1, 1);
  RecordProperty("alarms", alarms);
  EXPECT_GT(100 * alarms, 95 * comparisons);
}

// With no threshold to help, this tests the interval and its correction alone.
TEST(Gate, TheIntervalsHoldTogether) {
  const int alarms = Simulation().count_alarms(0, 0, regions);
  RecordProperty("alarms", alarms);
  EXPECT_LT(100 * alarms, 2 * comparisons);
}

}  // namespace
}  // namespace caliq::test

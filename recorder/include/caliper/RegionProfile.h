#ifndef CALIQ_REGION_PROFILE_H
#define CALIQ_REGION_PROFILE_H

#include <tuple>

#include "ChannelController.h"

namespace cali {

/// Times regions between `start` and `stop`, for the program itself to read.
class RegionProfile : public ChannelController {
 public:
  /// Seconds by region name; seconds inside any of those regions; all seconds.
  typedef std::tuple<std::map<std::string, double>, double, double> region_profile_t;

  RegionProfile()
      : ChannelController(
            "region-profile", 0,
            {{"CALI_SERVICES_ENABLE", "aggregate,event,timer"}, {"CALI_AGGREGATE_KEY", "path"}}) {}

  /// `attribute` chooses one kind of region, such as "loop"; by default all count.
  region_profile_t exclusive_region_times(const std::string& attribute = "") {
    return times(attribute, 0);
  }
  region_profile_t inclusive_region_times(const std::string& attribute = "") {
    return times(attribute, 1);
  }

  void clear() { caliq_channel_clear(id()); }

 private:
  region_profile_t times(const std::string& attribute, int inclusive) {
    typedef std::map<std::string, double> Times;
    Times by_name;
    double totals[2] = {0, 0};
    const caliq_time_fn add = [](void* map, const char* region, double seconds) {
      (*static_cast<Times*>(map))[region] += seconds;
    };
    caliq_channel_region_times(id(), attribute.c_str(), inclusive, add, &by_name, totals);
    return std::make_tuple(by_name, totals[0], totals[1]);
  }
};

}  // namespace cali

#endif

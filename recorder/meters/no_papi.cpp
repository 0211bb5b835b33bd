#include "recorder/meters/meters.hpp"

namespace caliq::recorder {

void open_with_papi(std::vector<CounterRequest>& requests, MeterSources& /*sources*/) {
  for (CounterRequest& request : requests) request.failure = "caliq was built without PAPI";
}

void leave_papi() {}

}  // namespace caliq::recorder

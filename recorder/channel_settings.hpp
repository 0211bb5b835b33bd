#pragma once

// What a channel's settings mean for each of its parts. These throw an Error for a bad value.

#include "recorder/collect/loop_series.hpp"
#include "recorder/collect/trace.hpp"
#include "recorder/config/settings.hpp"

namespace caliq::recorder {

/// So that CALI_CONFIG_PROFILE=runtime-report is the recipe of that name.
void add_recipe(Settings& settings);

std::vector<std::string> services_of(const Settings& settings);
bool has(const std::vector<std::string>& services, const char* name);

Filter filter_of(const Settings& settings, bool follows_annotations);
MpiCalls mpi_calls_of(const Settings& settings);
TraceColumns trace_columns_of(const Settings& settings);
LoopSampling loop_sampling_of(const Settings& settings);

/// The service `mpireport` is a report with other names for its settings.
Settings merged_report_of(Settings settings);

}  // namespace caliq::recorder

#pragma once

#include <string>
#include <string_view>

namespace caliq {

/// The global that says which part of a workflow a run belongs to.
inline constexpr std::string_view component_name = "component";

/// The component of a run that does not state one: its file's name without the suffix, or its
/// folder's where the tool or a rank number made that name up.
std::string default_component(std::string_view path);

/// What the name of a PerfFlowAspect file tells. A part is empty if it does not.
struct PerfFlowName {
  std::string component;
  std::string host;
};
PerfFlowName parse_perfflow_name(std::string_view path);

}  // namespace caliq

#include "format/component.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "format/encodings.hpp"
#include "format/support/text.hpp"

namespace caliq {
namespace {

constexpr std::string_view digits = "0123456789";

/// Such as 230816-135913_644639_FXIeYdtxGGvJ, perfflow.host.17, profile.0.0.0 or rank-3.
bool is_made_up(std::string_view name) {
  constexpr std::array generic{"", "perfflow", "profile", "rank", "run", "trace"};
  const std::size_t end = std::min(name.find('.'), name.find_first_of(digits));
  std::string_view word = name.substr(0, end);
  if (word.ends_with('-') || word.ends_with('_')) word.remove_suffix(1);
  return name.starts_with("MULTI__") || std::ranges::contains(generic, word);
}

std::string folder_name(const std::string& folder) {
  const std::string_view name = file_name_of(folder);
  if (!name.empty() && name != "." && name != "..") return std::string(name);
  std::error_code ignored;
  return std::filesystem::canonical(folder.empty() ? "." : folder, ignored).filename();
}

}  // namespace

PerfFlowName parse_perfflow_name(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::string_view rest = without_data_suffix(file_name_of(path)); !rest.empty();) {
    // An instance path stands in braces, and has dots of its own.
    const std::size_t end = rest.find('.', rest.starts_with('{') ? rest.find('}') : 0);
    const std::string_view part = rest.substr(0, end);
    if (!part.starts_with('{') && part != "array" && part != "object") parts.push_back(part);
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
  if (parts.size() < 3 || parts.size() > 4 || parts[0] != "perfflow" ||
      parts.back().find_first_not_of(digits) != std::string_view::npos) {
    return {};
  }
  return {std::string(parts.size() == 4 ? parts[1] : ""), std::string(parts[parts.size() - 2])};
}

std::string default_component(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  if (PerfFlowName parts = parse_perfflow_name(path); !parts.component.empty())
    return std::move(parts.component);
  const std::string_view name = file_name_of(path);
  if (name == "." || name == "..") return folder_name(std::string(path));
  if (!is_made_up(without_data_suffix(name))) return std::string(without_data_suffix(name));
  const std::string folder(path.substr(0, path.size() - std::min(path.size(), name.size() + 1)));
  return file_name_of(folder).starts_with("MULTI__") ? default_component(folder)
                                                     : folder_name(folder);
}

}  // namespace caliq

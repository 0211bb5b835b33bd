#include "query/run_globals.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include "format/component.hpp"
#include "query/sort.hpp"

namespace caliq {

Value global_of(const Run& run, std::string_view name) {
  Value found;
  if (run.globals.shape == nullptr) return found;
  run.globals.for_each_entry([&](const Attribute& attribute, Value value) {
    if (!found && attribute.name.text() == name) found = value;
  });
  return found;
}

std::optional<std::int64_t> start_of(const Run& run) {
  const auto whole_number = [&](std::string_view name, double most) -> std::optional<std::int64_t> {
    Value value = global_of(run, name);
    if (value && is_text(value.type)) value = parse_number(value.text());
    if (!is_number(value.type) || !(value.real() >= 0 && value.real() < most)) return std::nullopt;
    return static_cast<std::int64_t>(value.real());
  };
  const auto seconds = whole_number("starttime.sec", 4e9);
  if (!seconds) return std::nullopt;
  return *seconds * 1'000'000'000 + whole_number("starttime.nsec", 1e9).value_or(0);
}

std::string component_of(const Run& run) {
  if (const Value stated = global_of(run, component_name)) return to_string(stated);
  return run.file ? default_component(run.file.text()) : "";
}

std::map<std::string_view, GlobalValues> survey_globals(std::span<const Run> runs) {
  struct Seen {
    GlobalValues values;
    const Run* last_run = nullptr;
    Value last_value;
    boost::unordered_flat_set<std::pair<Type, Cell>> known;
  };
  boost::unordered_flat_map<Cell, Seen> by_name;
  for (const Run& run : runs) {
    if (run.globals.shape == nullptr) continue;
    run.globals.for_each_entry([&](const Attribute& attribute, Value value) {
      if (!value || attribute.is(property::hidden)) return;
      Seen& seen = by_name[attribute.name.cell];
      if (std::exchange(seen.last_run, &run) == &run) return;
      seen.values.name = attribute.name;
      ++seen.values.runs;
      if (std::exchange(seen.last_value, value) != value &&
          seen.known.emplace(value.type, value.cell).second)
        seen.values.distinct.push_back(value);
    });
  }
  std::map<std::string_view, GlobalValues> sorted;
  for (auto& [cell, seen] : by_name) {
    std::vector<Value>& distinct = seen.values.distinct;
    std::ranges::sort(distinct, sorts_before);
    distinct.erase(
        std::ranges::unique(distinct, [](Value a, Value b) { return !sorts_before(a, b); }).begin(),
        distinct.end());
    sorted[seen.values.name.text()] = std::move(seen.values);
  }
  return sorted;
}

std::vector<Name> varying_globals(std::span<const Run> runs) {
  std::vector<Name> names;
  for (const auto& [text, values] : survey_globals(runs)) {
    if (values.distinct.size() > 1 || values.runs < runs.size()) names.push_back(values.name);
  }
  return names;
}

}  // namespace caliq

#include "query/output/run_globals.hpp"

#include "format/component.hpp"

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

}  // namespace caliq

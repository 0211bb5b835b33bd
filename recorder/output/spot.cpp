#include "recorder/output/spot.hpp"

#include <algorithm>

#include "recorder/config/syntax.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {
namespace {

/// Adds the records of `part` to `whole` under `spot.channel`, and gives their metrics' names.
std::string add_spot_channel(Table& whole, const Table& part, std::string_view channel) {
  Catalog::Editor editor = registry().catalog.edit();
  const Attribute& tag = editor.attribute({"spot.channel", Type::string, property::skip_events});
  std::vector<Name> metrics;
  std::string names;
  for (const Record& record : part.records) {
    const Shape& shape = *record.shape;
    std::vector<const Node*> refs(shape.refs.begin(), shape.refs.end());
    refs.push_back(editor.text_node(nullptr, tag, channel));
    whole.add(editor.shape_like(shape, refs), {record.cells, shape.columns.size()});
    for (const Attribute* column : shape.columns) {
      if (!column->is(property::aggregatable) && !column->alias) continue;
      if (column->is(property::hidden) || std::ranges::contains(metrics, column->name)) continue;
      metrics.push_back(column->name);
      add_to_list(names, column->name.text());
    }
  }
  return names;
}

}  // namespace

Table spot_table(const Table& regions, const Table* series, std::string_view options) {
  Table whole;
  std::vector<Global> globals;
  regions.globals.for_each_entry([&](const Attribute& attribute, Value value) {
    globals.emplace_back(attribute.name.text(), value);
  });
  std::ranges::reverse(globals);
  const auto add = [&](const char* name, std::string_view text) {
    globals.emplace_back(name, registry().text(text));
  };
  add("spot.metrics", add_spot_channel(whole, regions, "regionprofile"));
  add("spot.timeseries.metrics",
      series != nullptr ? add_spot_channel(whole, *series, "timeseries") : "");
  add("spot.options", options);
  add("spot.channels", series != nullptr ? "regionprofile,timeseries" : "regionprofile");
  globals.emplace_back("spot.format.version", Value::of(std::int64_t{2}));
  whole.globals = registry().globals(globals);
  return whole;
}

}  // namespace caliq::recorder

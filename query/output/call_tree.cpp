#include "query/output/call_tree.hpp"

#include <algorithm>
#include <caliq/error.hpp>

#include "format/support/fill_in.hpp"
#include "query/demangle.hpp"
#include "query/output/value_place.hpp"
#include "query/run_globals.hpp"
#include "query/usual_names.hpp"

namespace caliq {

FieldsBesidePath::FieldsBesidePath(Catalog& catalog)
    : catalog_(catalog), others_(catalog, is_beside_path) {}

std::vector<Field> FieldsBesidePath::of(const Shape& shape) {
  const Node* chain = others_.of(shape);
  return fields_of(catalog_.edit().shape_like(shape, {&chain, chain != nullptr ? 1U : 0U}));
}

Metric::Metric(const FormatContext& context) {
  const Selection& selection = context.selection;
  const Shown* chosen = nullptr;
  for (const Shown& item : selection.items) {
    if (item.is_path) continue;
    chosen = &item;
    if (std::count(selection.results.begin(), selection.results.end(), item.name) > 0) break;
  }
  name = chosen != nullptr            ? chosen->name
         : !selection.results.empty() ? selection.results.front()
                                      : context.job.catalog.edit().name("time");
  title = chosen != nullptr ? chosen->title() : name.text();
  is_inclusive = is_inclusive_name(name.text());
  is_seconds = name.text() == "time" || name.text().ends_with("#time");
  if (title == "sum#time") title = "time";

  const auto shown = [&](std::string_view text) {
    const auto found = std::ranges::find_if(
        selection.items, [&](const Shown& item) { return item.name.text() == text; });
    return found != selection.items.end() ? found->name : Name();
  };
  if (shown("old") && shown("new")) {
    name = shown("new");
    baseline = shown("old");
    title = "new";
  }
}

void Metric::learn_from(Record globals) {
  const Value compared = baseline ? global_of({{}, globals}, "metric") : Value();
  if (!compared) return;
  title = to_string(compared);
  is_inclusive = is_inclusive_name(title);
  is_seconds = title == "time";
}

void Metric::reject_as_absent() const {
  throw Error(fill_in("no record has a number for {}; SELECT the value to show", title));
}

FormatNeeds call_tree_needs(const FormatArguments& /*arguments*/) {
  return {.whole_result = true, .globals = true, .shows_path = true};
}

Hierarchy::Route route_by_path(Hierarchy& hierarchy, Catalog& catalog) {
  const Name kind = catalog.edit().name("path");
  return {
      hierarchy,
      [kind](const Attribute& attribute) { return attribute.is(property::nested) ? kind : Name(); },
      to_string};
}

CallTree::CallTree(const FormatContext& context, const Result& result)
    : metric(context), frames(1) {
  Hierarchy::Route route = route_by_path(hierarchy_, context.job.catalog);
  metric.learn_from(result.globals);
  Lookup values(metric.name);
  Lookup baseline_values(metric.baseline);
  bool has_values = false;
  std::size_t negative = 0;
  for (const std::uint32_t position : result.order) {
    const Record record = result.records[position];
    const Value value = ValuePlace(values, *record.shape).number_in(record);
    const Value baseline =
        has_baseline() ? ValuePlace(baseline_values, *record.shape).number_in(record) : Value();
    if (!value && !baseline) continue;
    has_values = true;
    const std::uint32_t frame = route.follow(record);
    frames.resize(hierarchy_.labels().size());
    if (value) frames[frame].self += value.real();
    if (baseline) frames[frame].baseline_self += baseline.real();
  }
  if (!has_values && !result.records.empty()) metric.reject_as_absent();
  for (std::uint32_t frame = 0; frame < frames.size(); ++frame) {
    if (frame > 0) frames[parent(frame)].children.push_back(frame);
    negative += static_cast<int>(frames[frame].self < 0);
  }
  if (negative > 0)
    context.job.warn(fill_in("{} is negative in {} of the regions, and is shown as 0 there",
                             metric.title, negative));
  roll_up(&Frame::self, &Frame::total);
  if (has_baseline()) roll_up(&Frame::baseline_self, &Frame::baseline_total);
}

void CallTree::roll_up(double Frame::* self, double Frame::* total) {
  for (auto index = static_cast<std::uint32_t>(frames.size()); index-- > 0;) {
    Frame& frame = frames[index];
    // So far the total is the children's, which an inclusive value holds too, but for the root's.
    if (metric.is_inclusive && index > 0) frame.*self -= frame.*total;
    frame.*self = std::max(frame.*self, 0.0);
    frame.*total += frame.*self;
    if (index > 0) frames[parent(index)].*total += frame.*total;
  }
}

std::string CallTree::name(std::uint32_t frame) const {
  return demangle(hierarchy_.labels()[frame].text);
}

}  // namespace caliq

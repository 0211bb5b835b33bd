#include "query/output/timeline/record_layout.hpp"

#include <algorithm>

#include "query/usual_names.hpp"

namespace caliq {
namespace {

using Names = std::initializer_list<std::string_view>;

template <class List = Names>
const Field* first_of(const std::vector<Field>& fields, const List& names) {
  for (const std::string_view name : names) {
    for (const Field& field : fields) {
      if (field.attribute->name.text() == name) return &field;
    }
  }
  return nullptr;
}

template <class List = Names>
ValuePlace place_of(const std::vector<Field>& fields, const List& names) {
  const Field* field = first_of(fields, names);
  return field != nullptr ? ValuePlace(*field) : ValuePlace();
}

ClockPlace clock_of(const std::vector<Field>& fields, Names names) {
  const Field* field = first_of(fields, names);
  if (field == nullptr || !is_number(field->attribute->type)) return {};
  return {ValuePlace(*field), field->attribute->name.text() == "time.offset" ? 1000 : 1};
}

bool is_counter(const Attribute& attribute) {
  const std::string_view name = attribute.name.text();
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const Names others{"time.", "event.",   "iteration#", "async.", "region.count", "mpi.",
                     "cali.", "pthread.", "omp.thread", "cupti.", "rocm.",        "loop."};
  return is_number(attribute.type) && !attribute.is(property::hidden | property::nested) &&
         name != "time" && name != "pid" &&
         std::count(thread_id_names.begin(), thread_id_names.end(), name) == 0 &&
         std::ranges::none_of(others, starts);
}

}  // namespace

RecordLayout::RecordLayout(const std::vector<Field>& fields) {
  rank = place_of(fields, {"mpi.rank"});
  pid = place_of(fields, {"pid"});
  tid = place_of(fields, thread_id_names);
  process_name = place_of(fields, {"process.name"});
  thread_name = place_of(fields, {"thread.name"});
  component = place_of(fields, {"component"});

  for (const Field& field : fields) {
    const std::string_view text = field.attribute->name.text();
    if (text.starts_with("event.begin#") || text.starts_with("event.end#")) {
      begins = text.starts_with("event.begin#");
      attribute = text.substr(text.find('#') + 1);
      name = ValuePlace(field);
      const Field* subject = first_of(fields, {attribute});
      is_outside_path = subject != nullptr && !subject->attribute->is(property::nested);
    } else if (field.is_immediate() && is_counter(*field.attribute)) {
      counters.push_back({field.slot, field.attribute->name});
    }
  }
  find_role(fields);
}

void RecordLayout::find_role(const std::vector<Field>& fields) {
  if (const ClockPlace start = clock_of(fields, {"cupti.activity.start", "rocm.starttime"})) {
    role = Role::activity;
    duration = clock_of(fields, {"cupti.activity.duration", "rocm.activity.duration"});
    name = place_of(
        fields, {"cupti.kernel.name", "rocm.kernel.name", "cupti.activity.kind", "rocm.activity"});
    time = duration ? start : ClockPlace();
    tid = place_of(fields, {"rocm.agent", "cupti.activity.device"});
    return;
  }
  // Where GPU work is recorded, the host's events have the time of the GPU's clock too.
  time =
      clock_of(fields, {"cupti.timestamp", "rocm.host.timestamp", "time.offset.ns", "time.offset"});
  duration = clock_of(fields, {"time.duration.ns"});
  if (duration || begins) return;
  if (const ClockPlace length = clock_of(fields, {"async.duration.ns"})) {
    role = Role::async;
    duration = length;
    name = place_of(fields, {"async"});
  } else if (attribute.empty()) {
    role = Role::point;
    name = place_of(fields, {"marker"});
  } else if (const ClockPlace inclusive = clock_of(fields, {"time.inclusive.duration.ns"});
             inclusive && first_of(fields, {"time"}) != nullptr) {
    role = Role::visit;
    duration = inclusive;
  }
}

}  // namespace caliq

#include "format/trace_event/trace.hpp"

#include <algorithm>

#include "format/component.hpp"
#include "format/limits.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hash.hpp"
#include "format/trace_event/microseconds.hpp"

namespace caliq::trace_event {
namespace {

std::int64_t required_time(const std::string& text, std::string_view member) {
  if (text.empty()) throw Error(fill_in("the event has no \"{}\"", member));
  if (const auto time = parse_microseconds(text)) return *time;
  throw Error(fill_in("\"{}\" is {}, but must be microseconds from -1e15 to 4e15", member,
                      text.substr(0, 40)));
}

bool is_usage(const Metadatum& arg) {
  return arg.name == "cpu_usage" || arg.name == "memory_usage";
}

/// The attribute for one of a counter event's values.
std::string series_name(const Fields& fields, const Metadatum& arg) {
  // PerfFlowAspect names the event after the function that it measured.
  if (is_usage(arg) || fields.name.empty()) return arg.name.empty() ? "counter" : arg.name;
  return arg.name == "value" ? fields.name : fields.name + '.' + arg.name;
}

}  // namespace

std::uint32_t PairTable::intern(std::string_view first, std::string_view second) {
  return index_.intern(
      mix(mix(hash_seed, hash_bytes(first)), hash_bytes(second)),
      [&](std::uint32_t id) { return pairs_[id].first == first && pairs_[id].second == second; },
      [&] {
        pairs_.emplace_back(first, second);
        return static_cast<std::uint32_t>(pairs_.size() - 1);
      });
}

std::optional<Step> Trace::add(const Fields& fields) {
  const char phase = fields.phase.front();
  if (phase == 'M') add_details(fields);
  if (!std::string_view("BEXCiInRbeSFMTpstfPNODVvc()=").contains(phase))
    unknown_.note(labels.intern(fields.name, fields.category));
  // The rest, such as flow arrows and memory dumps, have no bearing on where the time went.
  if (!std::string_view("BEXCiInRbeSF").contains(phase)) return std::nullopt;

  const std::int64_t time = required_time(fields.ts, "ts");
  const Step step{phase, labels.intern(fields.name, fields.category),
                  tracks.intern(fields.pid, fields.tid)};
  thread_count_ = std::max(thread_count_, step.track + 1);
  if (phase == 'B' || phase == 'E' || (phase == 'X' && !fields.dur.empty())) {
    add(step, time, phase == 'X' ? required_time(fields.dur, "dur") : 0);
    return step;
  }
  last_time_ = std::max(last_time_, time);
  const Event event{time,        time, step.label, step.track,
                    position_++, 0,    false,      Event::Kind::instant};
  if (phase == 'X') {
    // Chrome leaves out "dur" where the trace ended before the event did.
    without_duration_.push_back(event);
  } else if (phase == 'C') {
    add_counters(fields, event);
  } else if (std::string_view("beSF").contains(phase)) {
    add_async(fields, event);
  } else {
    keep(event);
  }
  return std::nullopt;
}

void Trace::add(Step step, std::int64_t time, std::int64_t duration) {
  Thread& thread = threads_[step.track];
  Event event{time, time + duration, step.label, step.track, position_++};
  last_time_ = std::max(last_time_, event.end);
  if (step.phase == 'X') return add_complete(thread, event);
  if (step.phase == 'E') return add_end(thread, event);
  if (thread.open.size() == limits::nesting_depth)
    throw Error(fill_in("events are nested more than {} deep", limits::nesting_depth));
  event.kind = Event::Kind::paired;
  event.depth = thread.open.size() & 0x7fffffU;
  thread.open.push_back(event);
}

void Trace::add_complete(Thread& thread, const Event& event) {
  // PerfFlowAspect loses the start of a recursive call, which then seems to run since 1970.
  const bool runs_since_1970 = event.start == 0 && event.end > 1'000'000'000'000'000'000;
  if (event.end < event.start || runs_since_1970) return without_start_.note(event.label);
  const Event last = std::exchange(thread.last_complete, event);
  if (last.end > last.start) {
    votes_for_children_first_ +=
        static_cast<int>(event.start < last.start && event.end >= last.end);
    votes_for_children_first_ -= static_cast<int>(event.start > last.start && event.end < last.end);
  }
  keep(event);
}

/// How many begins are open inside the one that has the end's name; 0 if none near the top has.
std::size_t Trace::depth_named(const std::vector<Event>& open, const Event& end) const {
  constexpr std::size_t most_searched = 64;
  const auto outermost = open.rbegin() + std::min(open.size(), most_searched);
  const auto named = std::find_if(open.rbegin(), outermost, [&](const Event& begin) {
    return begin.label == end.label || labels[begin.label].first == labels[end.label].first;
  });
  return named != outermost ? named - open.rbegin() : 0;
}

/// An end closes the innermost begin, unless it names one further out whose children never ended.
void Trace::add_end(Thread& thread, const Event& end) {
  std::vector<Event>& open = thread.open;
  if (open.empty()) return stray_ends_.note(end.label);
  for (std::size_t skipped = depth_named(open, end); skipped > 0; --skipped) {
    unended_.note(open.back().label);
    close(open, end.start);
  }
  close(open, end.start);
}

void Trace::add_counters(const Fields& fields, Event event) {
  // PerfFlowAspect follows each sample with zeros, only to draw a box.
  const auto is_zero_usage = [](const Metadatum& arg) {
    const Value value = parse_number(arg.text);
    return is_usage(arg) && value && value.real() == 0;
  };
  if (std::count_if(fields.args.begin(), fields.args.end(), is_zero_usage) == 2) return;
  event.kind = Event::Kind::counter;
  for (const Metadatum& arg : fields.args) {
    const Value value = parse_number(arg.text);
    if (!value) continue;
    event.label = labels.intern(series_name(fields, arg), fields.name);
    event.end = std::bit_cast<std::int64_t>(value.real());
    event.position = position_++;
    keep(event);
  }
}

/// Spans that share an id may overlap in any way, so an end closes only the one that it names.
void Trace::add_async(const Fields& fields, Event event) {
  const std::string owner = fields.has_global_id ? "" : fields.pid;
  const auto entry =
      open_async_.try_emplace(owner + '\0' + fields.category + '\0' + fields.id).first;
  std::vector<Event>& open = entry->second;
  event.kind = Event::Kind::async;
  if (fields.phase.front() == 'b' || fields.phase.front() == 'S') return open.push_back(event);
  if (open.empty()) {
    stray_ends_.note(event.label);
  } else {
    const auto named = open.end() - 1 - static_cast<std::ptrdiff_t>(depth_named(open, event));
    std::rotate(named, named + 1, open.end());
    close(open, event.start);
  }
  if (open.empty()) open_async_.erase(entry);
}

void Trace::add_metadatum(Metadatum item) {
  if (metadata.size() == limits::metadata_items)
    throw Error(fill_in("the file has more than {} items of metadata", limits::metadata_items));
  metadata.push_back(std::move(item));
}

void Trace::add_details(const Fields& fields) {
  for (const Metadatum& arg : fields.args) {
    if (fields.name == "thread_name") {
      if (arg.name == "name") thread_names[tracks.intern(fields.pid, fields.tid)] = arg.text;
    } else if (fields.name == "process_name") {
      const std::string name = arg.name == "name" ? "process.name" : arg.name;
      if (name != "process.name" && name != "mpi.rank" && name != component_name) continue;
      std::vector<Metadatum>& details = process_details[fields.pid];
      std::erase_if(details, [&](const Metadatum& item) { return item.name == name; });
      details.push_back({name, arg.text, arg.may_be_number});
    } else if (!fields.name.ends_with("_sort_index")) {
      const bool is_only = fields.args.size() == 1;
      add_metadatum(
          {is_only ? fields.name : fields.name + '.' + arg.name, arg.text, arg.may_be_number});
    }
  }
}

void Trace::close(std::vector<Event>& open, std::int64_t time) {
  open.back().end = std::max(time, open.back().start);
  keep(open.back());
  open.pop_back();
}

void Trace::keep(const Event& event) {
  first_time = std::min(first_time, event.start);
  events.add(event);
}

void Trace::finish() {
  const auto close_all = [&](std::vector<Event>& open) {
    for (; !open.empty(); close(open, last_time_)) unended_.note(open.back().label);
  };
  for (std::uint32_t track = 0; track < thread_count_; ++track) close_all(threads_[track].open);
  for (auto& [key, open] : open_async_) close_all(open);
  for (Event& event : without_duration_) {
    event.kind = Event::Kind::complete;
    event.is_unended = true;
  }
  close_all(without_duration_);
  events.finish();

  const auto report = [&](const Oddity& oddity, std::string_view what) {
    if (oddity.count == 0) return;
    const std::string more = oddity.count > 1 ? fill_in(" (and {} more)", oddity.count - 1) : "";
    warnings.push_back(fill_in("\"{}\"{} {}", labels[oddity.first_label].first, more, what));
  };
  report(stray_ends_, "ends without a begin, and is left out");
  report(unended_, "never ends, and is taken to end with its parent or the trace");
  report(unknown_, "has a \"ph\" that the format does not define, and is left out");
  report(without_start_, "has no valid start and duration, and is left out");
}

}  // namespace caliq::trace_event

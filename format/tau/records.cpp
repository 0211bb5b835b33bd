#include "format/tau/records.hpp"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

namespace caliq::tau {
namespace {

/// The profile that has wall-clock microseconds, or the end.
auto find_time(const std::vector<Profile>& profiles) {
  constexpr std::array clocks{"TIME",           "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME",
                              "CLOCK_GET_TIME", "LINUX_TIMERS",    "CRAY_TIMERS",
                              "BGQ_TIMERS",     "TAUGPU_TIME"};
  for (const char* clock : clocks) {
    const auto found = std::ranges::find_if(
        profiles, [&](const Profile& profile) { return profile.metric == clock; });
    if (found != profiles.end()) return found;
  }
  return profiles.end();
}

std::optional<std::int64_t> timestamp(const Profile& profile, std::string_view name) {
  for (const Metadatum& item : profile.metadata) {
    const Value value = item.name == name ? parse_number(item.text) : Value();
    if (value && value.real() > 0 && value.real() < 4e15) return std::llround(value.real());
  }
  return std::nullopt;
}

bool is_sampled(std::string_view frame) {
  return frame.starts_with('[') &&
         (frame.starts_with("[SAMPLE]") || frame.starts_with("[CONTEXT]") ||
          frame.starts_with("[UNWIND]") || frame.starts_with("[SUMMARY]"));
}

class RecordMaker {
 public:
  RecordMaker(Catalog::Editor& editor, const ReadRequest& request, Arena& arena,
              const std::optional<TauFileName>& id)
      : editor_(editor), request_(request), arena_(arena), common_(editor) {
    if (!id) return;
    const auto add = [&](const char* name, std::int64_t number) {
      thread_ = with_detail(editor, request, thread_, {name, std::to_string(number)});
    };
    add("mpi.rank", id->node);
    if (id->context != 0) add("tau.context", id->context);
    add("tid", id->thread);
  }

  void add_calls(const std::vector<Profile>& profiles, const std::vector<Call>& calls) {
    const auto time = static_cast<std::size_t>(find_time(profiles) - profiles.begin());
    const std::vector<const Node*> paths = paths_of(calls);
    const Shape* of_timers = nullptr;
    const Shape* of_samples = nullptr;
    records.reserve(calls.size());
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Call& call = calls[i];
      const std::string_view leaf = call.frames.back();
      const bool is_sample = leaf.starts_with("[SAMPLE]");
      if (is_sampled(leaf) && !is_sample) continue;
      const Shape*& model = is_sample ? of_samples : of_timers;
      if (model == nullptr) model = &columns_of_calls(profiles, time, is_sample);
      auto* cells = arena_.allocate<Cell>(profiles.size() + 1);
      for (std::size_t metric = 0; metric < profiles.size(); ++metric)
        cells[metric] = Value::of(call.values[metric] / (metric == time ? 1e6 : 1)).cell;
      cells[profiles.size()] = static_cast<Cell>(std::min(call.calls, 1e19));
      if (!is_sample && time < profiles.size()) seconds_ += call.values[time] / 1e6;
      const Node* details =
          is_sample ? detail("sample", leaf.substr(std::min(leaf.size(), leaf.find(' ') + 1)))
                    : groups_detail(call.groups);
      add_record(*model, cells, paths[i], details);
    }
  }

  void add_events(const Profile& profile) {
    for (const UserEvent* event : distinct_events(profile)) {
      add_value("event.count", Value::of(static_cast<std::uint64_t>(event->count)));
      add_value("event.total", Value::of(event->count * event->mean));
      add_value("event.min", Value::of(event->min));
      add_value("event.max", Value::of(event->max));
      end_record(detail("event", event->name));
    }
  }

  /// When the thread ran. TAU often gives no end, or one from before MPI_Finalize was done.
  void add_span(const std::vector<Profile>& profiles) {
    const auto start = timestamp(profiles.front(), "Starting Timestamp");
    if (!start) return;
    auto end = timestamp(profiles.front(), "Ending Timestamp");
    if (seconds_ > 0 && seconds_ < 1e9)
      end = std::max<std::int64_t>(end.value_or(0), *start + std::llround(seconds_ * 1e6));
    add_value("tau.start.us", Value::of(*start));
    if (end) add_value("tau.end.us", Value::of(*end));
    end_record(thread_);
  }

  std::vector<Record> records;

 private:
  std::vector<const Node*> paths_of(const std::vector<Call>& calls) {
    std::vector<const Node*> paths(calls.size());
    std::vector<bool> is_known(calls.size());
    std::vector<std::size_t> unknown;
    for (std::size_t first = 0; first < calls.size(); ++first) {
      std::optional<std::size_t> at = first;
      for (; at && !is_known[*at]; at = calls[*at].parent) unknown.push_back(*at);
      for (const Node* path = at ? paths[*at] : nullptr; !unknown.empty(); unknown.pop_back()) {
        for (const std::string_view frame : calls[unknown.back()].frames) {
          if (!is_sampled(frame)) path = editor_.text_node(path, common_.region, frame);
        }
        paths[unknown.back()] = path;
        is_known[unknown.back()] = true;
      }
    }
    return paths;
  }

  const Attribute* metric_named(std::string_view name, Type type) {
    return &editor_.attribute({name, type, property::as_value | property::aggregatable});
  }

  /// Samples fall within the timers' time, so their values go by other names.
  const Shape& columns_of_calls(const std::vector<Profile>& profiles, std::size_t time,
                                bool is_sample) {
    std::vector<const Attribute*> columns;
    for (std::size_t metric = 0; metric < profiles.size(); ++metric) {
      const std::string name = metric == time ? "time" : profiles[metric].metric;
      columns.push_back(is_sample        ? metric_named("sample." + name, Type::real)
                        : metric == time ? &common_.time
                                         : metric_named(name, Type::real));
    }
    columns.push_back(is_sample ? metric_named("sample.count", Type::uint64) : &common_.count);
    return editor_.shape({}, columns);
  }

  const Node* detail(const char* name, std::string_view text) {
    if (text.empty()) return thread_;
    return with_detail(editor_, request_, thread_, {name, std::string(text), false});
  }

  const Node* groups_detail(std::string_view groups) {
    const auto [entry, is_new] = by_groups_.try_emplace(groups);
    if (is_new) entry->second = detail("tau.group", plain_groups(groups));
    return entry->second;
  }

  void add_value(std::string_view name, Value value) {
    columns_.push_back(metric_named(name, value.type));
    cells_.push_back(value.cell);
  }

  void end_record(const Node* details) {
    add_record(editor_.shape({}, columns_), arena_.copy<Cell>(cells_).data(), nullptr, details);
    columns_.clear();
    cells_.clear();
  }

  void add_record(const Shape& model, const Cell* cells, const Node* path, const Node* details) {
    std::array refs{path, details};
    const std::span present(refs.begin(), std::ranges::remove(refs, nullptr).begin());
    records.push_back({&editor_.shape_like(model, present), cells});
  }

  Catalog::Editor& editor_;
  const ReadRequest& request_;
  Arena& arena_;
  const ImportedAttributes common_;
  const Node* thread_ = nullptr;
  boost::unordered_flat_map<std::string_view, const Node*, std::hash<std::string_view>> by_groups_;
  std::vector<const Attribute*> columns_;
  std::vector<Cell> cells_;
  double seconds_ = 0;
};

}  // namespace

std::vector<Record> records_of(const ThreadContent& thread, Catalog::Editor& editor,
                               const ReadRequest& request, Arena& arena) {
  RecordMaker maker(editor, request, arena, thread.id);
  if (thread.profiles.empty()) return {};
  maker.add_calls(thread.profiles, thread.calls);
  maker.add_events(thread.profiles.front());
  maker.add_span(thread.profiles);
  return std::move(maker.records);
}

std::vector<Metadatum> globals_of(const ThreadContent& thread) {
  if (thread.profiles.empty()) return {};
  std::vector<Metadatum> metadata = thread.profiles.front().metadata;
  std::erase_if(metadata,
                [](const Metadatum& item) { return item.name == "pid" || item.name == "tid"; });
  if (const auto start = timestamp(thread.profiles.front(), "Starting Timestamp"))
    add_start_time(metadata, *start * 1000);
  return metadata;
}

}  // namespace caliq::tau

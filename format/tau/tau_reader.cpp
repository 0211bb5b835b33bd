#include "format/tau/tau_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <cmath>
#include <deque>
#include <map>

#include "format/io/directory.hpp"
#include "format/limits.hpp"
#include "format/tau/call_tree.hpp"

namespace caliq::tau {
namespace {

constexpr std::uint32_t metric_properties = property::as_value | property::aggregatable;

/// The files of one thread, one for each metric.
struct Thread {
  std::optional<TauFileName> id;
  std::vector<std::string> paths;
  std::shared_ptr<Bytes> bytes = nullptr;  ///< of the only file, if that is open already
};

std::string read_all(const std::string& name, Bytes& bytes) {
  std::string text;
  for (std::size_t step = 16 << 10; bytes.available(text.size(), 1) > 0; step = text.size()) {
    const std::size_t size = text.size();
    if (size >= limits::tau_profile_bytes)
      throw Error(name, fmt::format("the profile is larger than the limit of {} MiB", size >> 20));
    text.resize(size + bytes.available(size, step));
    text.resize(size + bytes.read(size, std::span(text).subspan(size)));
    bytes.release(text.size());
  }
  return text;
}

/// The profile that has wall-clock microseconds, or the end.
auto find_time(const std::vector<Profile>& profiles) {
  constexpr std::array clocks{"TIME",           "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME",
                              "CLOCK_GET_TIME", "LINUX_TIMERS",    "CRAY_TIMERS",
                              "BGQ_TIMERS",     "TAUGPU_TIME"};
  for (const char* clock : clocks) {
    const auto found = std::find_if(profiles.begin(), profiles.end(), [&](const Profile& profile) {
      return profile.metric == clock;
    });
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

/// Makes the records of one thread.
class RecordMaker {
 public:
  RecordMaker(Catalog::Editor& editor, Arena& arena, const std::optional<TauFileName>& id)
      : editor_(editor), arena_(arena), common_(editor) {
    if (!id) return;
    const auto add = [&](std::string_view name, std::int64_t number) {
      thread_ = editor.node(thread_, editor.attribute({name, Type::int64, property::skip_events}),
                            Value::of(number));
    };
    add("mpi.rank", id->node);
    if (id->context != 0) add("tau.context", id->context);
    add("tid", id->thread);
  }

  void add_calls(const std::vector<Profile>& profiles, const std::vector<Call>& calls) {
    const auto time = static_cast<std::size_t>(find_time(profiles) - profiles.begin());
    const std::vector<const Node*> paths = paths_of(calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Call& call = calls[i];
      const std::string_view leaf = call.frames.back();
      const bool is_sample = leaf.starts_with("[SAMPLE]");
      if (is_sampled(leaf) && !is_sample) continue;
      // Samples fall within the timers' time, so their values go by other names.
      const std::string prefix = is_sample ? "sample." : "";
      for (std::size_t metric = 0; metric < profiles.size(); ++metric) {
        if (metric != time) {
          add_value(prefix + profiles[metric].metric, Value::of(call.values[metric]));
        } else if (is_sample) {
          add_value("sample.time", Value::of(call.values[metric] / 1e6));
        } else {
          add_value(common_.time, Value::of(call.values[metric] / 1e6));
        }
      }
      const Value count = Value::of(static_cast<std::uint64_t>(std::min(call.calls, 1e19)));
      is_sample ? add_value("sample.count", count) : add_value(common_.count, count);
      const std::size_t name = std::min(leaf.size(), leaf.find(' ') + 1);
      end_record(paths[i], is_sample ? detail("sample", leaf.substr(name))
                                     : detail("tau.group", call.groups));
    }
  }

  void add_events(const Profile& profile) {
    for (const UserEvent* event : distinct_events(profile)) {
      add_value("event.count", Value::of(static_cast<std::uint64_t>(event->count)));
      add_value("event.total", Value::of(event->count * event->mean));
      add_value("event.min", Value::of(event->min));
      add_value("event.max", Value::of(event->max));
      end_record(nullptr, detail("event", event->name));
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
    end_record(nullptr, thread_);
  }

  std::vector<Record> records;

 private:
  static bool is_sampled(std::string_view frame) {
    return frame.starts_with("[SAMPLE]") || frame.starts_with("[CONTEXT]") ||
           frame.starts_with("[UNWIND]") || frame.starts_with("[SUMMARY]");
  }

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

  const Node* detail(std::string_view name, std::string_view text) {
    if (text.empty()) return thread_;
    return editor_.text_node(thread_,
                             editor_.attribute({name, Type::string, property::skip_events}), text);
  }

  void add_value(std::string_view name, Value value) {
    add_value(editor_.attribute({name, value.type, metric_properties}), value);
  }

  void add_value(const Attribute& attribute, Value value) {
    if (&attribute == &common_.time) seconds_ += value.real();
    columns_.push_back(&attribute);
    cells_.push_back(value.cell);
  }

  void end_record(const Node* path, const Node* details) {
    const std::array both{path, details};
    const auto refs = std::span(both).subspan(
        path != nullptr ? 0 : 1, (path != nullptr ? 1 : 0) + (details != nullptr ? 1 : 0));
    records.push_back({&editor_.shape(refs, columns_), arena_.copy<Cell>(cells_).data()});
    columns_.clear();
    cells_.clear();
  }

  Catalog::Editor& editor_;
  Arena& arena_;
  const ImportedAttributes common_;
  const Node* thread_ = nullptr;
  std::vector<const Attribute*> columns_;
  std::vector<Cell> cells_;
  double seconds_ = 0;
};

/// What the chunks of one run share. Only `bind` changes it.
struct Source {
  std::string name;
  const ReadRequest& request;
  std::unique_ptr<ImportedRun> run = nullptr;
};

class ThreadChunk final : public Chunk {
 public:
  ThreadChunk(Source& source, Thread thread, bool is_last)
      : source_(source), thread_(std::move(thread)), is_last_(is_last) {}

  void scan(Batch& /*batch*/, const Chunk* /*previous*/) override {
    for (const std::string& path : thread_.paths) {
      const auto bytes =
          thread_.bytes ? std::move(thread_.bytes) : open_bytes(describe_input(path));
      const std::string& text = texts_.emplace_back(read_all(path, *bytes));
      weight_ += 4 * text.size();
      Profile profile = parse_profile(path, text);
      if (!profile.warning.empty()) warnings_.push_back(profile.warning);
      const auto repeats = [&](const Profile& other) { return other.metric == profile.metric; };
      if (std::any_of(profiles_.begin(), profiles_.end(), repeats)) {
        warnings_.push_back(fmt::format(
            "{}: this thread's {} was read already; the file is left out", path, profile.metric));
      } else if (!profile.metric.empty()) {
        profiles_.push_back(std::move(profile));
      }
    }
    calls_ = disjoint_calls(profiles_);
  }

  void bind(Batch& batch, Catalog::Editor& editor) override {
    batch.warnings.insert(batch.warnings.end(), warnings_.begin(), warnings_.end());
    try {
      RecordMaker maker(editor, batch.arena, thread_.id);
      if (!profiles_.empty()) {
        maker.add_calls(profiles_, calls_);
        maker.add_events(profiles_.front());
        maker.add_span(profiles_);
      }
      if (!source_.run)
        source_.run =
            std::make_unique<ImportedRun>(editor, source_.request, source_.name, globals());
      source_.run->append(batch, maker.records, is_last_);
    } catch (const Error& error) {
      throw error.at(thread_.paths.front());
    }
  }

  void decode(Batch& /*batch*/, Demand& /*demand*/) override {}
  [[nodiscard]] std::size_t weight() const override { return weight_; }

 private:
  /// The first thread's metadata, which is often the only full set.
  [[nodiscard]] std::vector<Metadatum> globals() const {
    if (profiles_.empty()) return {};
    std::vector<Metadatum> metadata = profiles_.front().metadata;
    std::erase_if(metadata,
                  [](const Metadatum& item) { return item.name == "pid" || item.name == "tid"; });
    if (const auto start = timestamp(profiles_.front(), "Starting Timestamp"))
      add_start_time(metadata, *start * 1000);
    return metadata;
  }

  Source& source_;
  Thread thread_;
  bool is_last_;
  std::size_t weight_ = 0;
  std::deque<std::string> texts_;
  std::vector<Profile> profiles_;
  std::vector<Call> calls_;
  std::vector<std::string> warnings_;
};

class TauReader final : public Reader {
 public:
  TauReader(std::string name, std::vector<Thread> threads, const ReadRequest& request)
      : source_{std::move(name), request}, threads_(std::move(threads)) {}

  std::unique_ptr<Chunk> next() override {
    if (taken_ == threads_.size()) return nullptr;
    Thread& thread = threads_[taken_++];
    return std::make_unique<ThreadChunk>(source_, std::move(thread), taken_ == threads_.size());
  }

  [[nodiscard]] std::uint64_t progress() const override { return 0; }

 private:
  Source source_;
  std::vector<Thread> threads_;
  std::size_t taken_ = 0;
};

}  // namespace
}  // namespace caliq::tau

namespace caliq {

std::unique_ptr<Reader> open_tau_directory(const std::string& path, const ReadRequest& request) {
  std::map<std::optional<TauFileName>, std::vector<std::string>> paths;
  for (std::string& file : tau_files_in(path))
    paths[parse_tau_file_name(file)].push_back(std::move(file));
  if (paths.empty()) throw Error(path, "no TAU profiles are in this directory");
  std::vector<tau::Thread> threads;
  threads.reserve(paths.size());
  for (auto& [id, files] : paths) threads.push_back({id, std::move(files)});
  return std::make_unique<tau::TauReader>(path, std::move(threads), request);
}

std::unique_ptr<Reader> open_tau_file(const std::string& name, std::shared_ptr<Bytes> bytes,
                                      const ReadRequest& request) {
  std::vector<tau::Thread> threads;
  threads.push_back({parse_tau_file_name(name), {name}, std::move(bytes)});
  return std::make_unique<tau::TauReader>(name, std::move(threads), request);
}

}  // namespace caliq

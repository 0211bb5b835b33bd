// A snapshot says under which path the time since the one before was spent. So slices begin and
// end where the path changes, which stays true whatever WHERE, UNDER and DEPTH have left; an
// end event only tells two visits in a row apart.

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <deque>

#include "format/trace_event/event_sorter.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/serial_printer.hpp"
#include "query/output/timeline/record_layout.hpp"
#include "query/output/timeline/timeline.hpp"

namespace caliq {
namespace {

using Phase = Timeline::Phase;
using Role = RecordLayout::Role;
using trace_event::Event;
using trace_event::EventSorter;
using trace_event::TieRule;

constexpr std::size_t snapshots_in_memory = 1 << 17;

class TraceFormatter final : public Formatter {
 public:
  explicit TraceFormatter(const FormatContext& context)
      : context_(context), route_(route_by_path(paths_, context.job.catalog)) {}

  std::unique_ptr<Printer> printer() override {
    return make_serial_printer([this](Record record) { add(record); },
                               [this](const Run& run) { end_run(run); });
  }

  void finish(Record globals) override {
    end_run({{}, globals});
    if (timeline_.empty() && had_untimed_) {
      throw Error(
          "no record has a time stamp, so there is no timeline; a profile holds totals only");
    }
    for (const std::string& warning : warnings_) context_.job.warn(warning);
    timeline_.write(context_, globals);
  }

 private:
  struct Visit {
    std::uint32_t path;
    std::int64_t start;
  };

  struct Begin {
    std::uint32_t name;
    std::uint32_t attribute;
    std::int64_t time;
  };

  struct Thread {
    std::uint32_t number;
    std::int64_t now = -1;
    std::vector<Visit> visits = {};
    std::vector<Begin> begins = {};
  };

  /// A layout, and what follows from it for all its records.
  struct Known {
    RecordLayout layout;
    std::uint32_t attribute = 0;
    std::optional<std::uint32_t> name = {};
    std::optional<std::uint32_t> place = {};
    Thread* thread = nullptr;  ///< of the last record, and these said who that was:
    std::array<Cell, 4> identity = {};
  };

  /// What a snapshot says, but for its thread and its times.
  struct Place {
    std::uint32_t path;
    std::uint32_t name;
    const Known* known;
  };

  void add(Record record) {
    std::unique_ptr<Known>& entry = known_[record.shape->id];
    if (!entry) {
      entry = std::make_unique<Known>(Known{RecordLayout(*record.shape)});
      entry->attribute = word(entry->layout.attribute);
    }
    Known& known = *entry;
    const RecordLayout& layout = known.layout;
    has_untimed_ |= !layout.time;
    if (!layout.time) return;
    Thread& thread = thread_of(known, record);
    const std::int64_t time = layout.time.nanoseconds_in(record);
    const std::int64_t duration = layout.duration ? layout.duration.nanoseconds_in(record) : 0;
    const std::int64_t start = std::max<std::int64_t>(time - duration, 0);
    if (!known.name || layout.name.slot != Lookup::no_slot)
      known.name = word(layout.name.text_in(record));
    const std::uint32_t name = *known.name;

    if (layout.role == Role::snapshot) {
      keep_snapshot(known, route_.follow(record), layout.duration ? start : -1, time);
    } else if (layout.role == Role::activity) {
      timeline_.add(kind(thread, Phase::slice, name), time, duration);
    } else if (layout.role == Role::async) {
      add_async(thread, {name, word(layout.category.text_in(record)), start}, time);
    } else if (layout.role == Role::point) {
      if (layout.name) timeline_.add(kind(thread, Phase::marker, name), time, 0);
    } else if (name_of(route_.follow(record)) == name) {  // or DEPTH has cut this visit off
      timeline_.add(kind(thread, Phase::slice, name), start, time - start);
    }
    for (const RecordLayout::Counter& counter : layout.counters) {
      const double value = record.value(counter.slot).real();
      if (std::isfinite(value))
        timeline_.add(kind(thread, Phase::counter, word(counter.name.text())), time,
                      std::bit_cast<std::int64_t>(value));
    }
  }

  /// Caliper writes the parts of a thread's buffer last first, so snapshots wait to be sorted.
  void keep_snapshot(Known& known, std::uint32_t path, std::int64_t start, std::int64_t end) {
    if (!known.place || places_[*known.place].path != path ||
        places_[*known.place].name != known.name) {
      known.place = static_cast<std::uint32_t>(places_.size());
      places_.push_back({path, known.name.value_or(0), &known});
    }
    if (snapshots_.is_full()) snapshots_.spill(TieRule::begin_order);
    snapshots_.add(
        {end, start, *known.place, known.thread->number - threads_.front().number, position_++});
  }

  void replay_snapshots() {
    snapshots_.finish(TieRule::begin_order);
    for (std::uint64_t left = snapshots_.size(); left > 0; --left) {
      const Event snapshot = snapshots_.next();
      const std::int64_t time = snapshot.start;
      const std::int64_t since = snapshot.end;
      const auto& [path, name, known] = places_[snapshot.label];
      Thread& thread = threads_[snapshot.track];
      advance(thread, path, since >= 0 ? since : thread.now >= 0 ? thread.now : time, time);
      if (known->attribute != 0) pair_up(thread, *known, {name, known->attribute, time});
    }
    snapshots_ = EventSorter(snapshots_in_memory);
  }

  /// The thread was under `path` from `start` to `end`.
  void advance(Thread& thread, std::uint32_t path, std::int64_t start, std::int64_t end) {
    // Without a filter, a gap is only the rounding of the clock.
    const bool has_gap = context_.is_filtered ? start > thread.now : thread.now < 0;
    if (has_gap) {
      close(thread, 0);
      thread.now = start;
    }
    learn_paths();
    std::vector<Visit>& visits = thread.visits;
    opened_.clear();
    for (; path != 0 && (depths_[path] > visits.size() || visits[depths_[path] - 1].path != path);
         path = paths_.labels()[path].parent) {
      opened_.push_back({path, thread.now});
    }
    close(thread, depths_[path]);
    visits.insert(visits.end(), opened_.rbegin(), opened_.rend());
    thread.now = end;
  }

  void close(Thread& thread, std::size_t depth) {
    for (; thread.visits.size() > depth; thread.visits.pop_back()) {
      const Visit& visit = thread.visits.back();
      timeline_.add(kind(thread, Phase::slice, names_[visit.path]), visit.start,
                    thread.now - visit.start);
    }
  }

  void pair_up(Thread& thread, const Known& known, const Begin& event) {
    constexpr std::size_t most_unended = 64;
    std::vector<Begin>& begins = thread.begins;
    if (known.layout.begins) return begins.push_back(event);
    const auto outermost = begins.rbegin() + std::min(begins.size(), most_unended);
    const auto begin = std::find_if(begins.rbegin(), outermost, [&](const Begin& other) {
      return other.name == event.name && other.attribute == event.attribute;
    });
    if (begin != outermost) {
      if (known.layout.is_outside_path) add_async(thread, *begin, event.time, true);
      begins.erase(std::next(begin).base());
    } else if (!context_.is_filtered && stray_ends_++ == 0) {
      first_stray_end_ = event.name;
    }
    if (!known.layout.is_outside_path && !thread.visits.empty() &&
        names_[thread.visits.back().path] == event.name)
      close(thread, thread.visits.size() - 1);
  }

  void add_async(const Thread& thread, const Begin& begin, std::int64_t end,
                 bool is_value = false) {
    const std::uint32_t category =
        words_[begin.attribute].empty() ? word("async") : begin.attribute;
    const std::uint32_t name = is_value ? begin.attribute : begin.name;
    timeline_.add(kind(thread, Phase::begin, name, category), begin.time, ++async_count_);
    timeline_.add(kind(thread, Phase::end, name, category), end, async_count_);
  }

  Thread& thread_of(Known& known, Record record) {
    const RecordLayout& layout = known.layout;
    const auto is_immediate_text = [&](const ValuePlace& place) {
      return place.slot != Lookup::no_slot && is_text(place.in(record).type);
    };
    const std::array<Cell, 4> identity{run_number_, layout.rank.in(record).cell,
                                       layout.pid.in(record).cell, layout.tid.in(record).cell};
    if (identity == known.identity && !is_immediate_text(layout.tid)) return *known.thread;
    Timeline::Identity who{layout.rank.text_in(record),         layout.pid.text_in(record),
                           layout.process_name.text_in(record), layout.component.text_in(record),
                           layout.tid.text_in(record),          layout.thread_name.text_in(record)};
    if (layout.role == Role::activity)
      who.thread_name = who.tid = who.tid.empty() ? "GPU" : "GPU " + who.tid;
    Thread*& thread = thread_index_[who.rank + '\0' + who.pid + '\0' + who.tid];
    if (thread == nullptr) thread = &threads_.emplace_back(Thread{timeline_.add_thread(who)});
    known.identity = identity;
    return *(known.thread = thread);
  }

  Timeline::Kind kind(const Thread& thread, Phase phase, std::uint32_t name,
                      std::uint32_t category = 0) {
    const std::pair key(std::uint64_t{thread.number} << 8U | static_cast<std::uint8_t>(phase),
                        std::uint64_t{name} << 32U | category);
    const auto [entry, is_new] = kinds_.try_emplace(key);
    if (is_new)
      entry->second = timeline_.add_kind(thread.number, phase, words_[name], words_[category]);
    return entry->second;
  }

  /// Texts by number; 0 is the empty one.
  std::uint32_t word(std::string_view text) {
    if (text.empty()) return 0;
    const auto [entry, is_new] =
        word_index_.try_emplace(std::string(text), static_cast<std::uint32_t>(words_.size()));
    if (is_new) words_.emplace_back(text);
    return entry->second;
  }

  void learn_paths() {
    for (const auto& labels = paths_.labels(); names_.size() < labels.size();) {
      const Hierarchy::Label& label = labels[names_.size()];
      depths_.push_back(depths_[label.parent] + 1);
      names_.push_back(word(label.text));
    }
  }

  std::uint32_t name_of(std::uint32_t path) {
    learn_paths();
    return names_[path];
  }

  void end_run(const Run& run) {
    replay_snapshots();
    for (Thread& thread : threads_) close(thread, 0);
    if (stray_ends_ > 0) {
      const std::string more =
          stray_ends_ > 1 ? fmt::format(" (and {} more)", stray_ends_ - 1) : "";
      warnings_.push_back(fmt::format("{}: \"{}\"{} ends without a begin", run.file.text(),
                                      words_[first_stray_end_], more));
    }
    if (has_untimed_run() && run.file)
      warnings_.push_back(fmt::format(
          "{}: no record has a time stamp; it is left out of the timeline", run.file.text()));
    had_untimed_ |= std::exchange(has_untimed_, false);
    stray_ends_ = 0;
    threads_.clear();
    thread_index_.clear();
    kinds_.clear();
    ++run_number_;
    timeline_.end_run(run);
  }

  [[nodiscard]] bool has_untimed_run() const { return has_untimed_ && threads_.empty(); }

  const FormatContext context_;
  Timeline timeline_;
  Hierarchy paths_;
  Hierarchy::Route route_;
  std::vector<std::uint32_t> names_{0};   ///< by path
  std::vector<std::uint32_t> depths_{0};  ///< likewise
  std::vector<std::string> words_{""};
  boost::unordered_flat_map<std::string, std::uint32_t> word_index_;
  IdTable<std::unique_ptr<Known>> known_;
  std::vector<Place> places_;
  std::vector<Visit> opened_;
  std::int64_t async_count_ = 0;
  bool had_untimed_ = false;
  std::vector<std::string> warnings_;

  // Of the current run.
  Cell run_number_ = 1;
  EventSorter snapshots_{snapshots_in_memory};
  std::uint32_t position_ = 0;
  std::deque<Thread> threads_;
  boost::unordered_flat_map<std::string, Thread*> thread_index_;
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, Timeline::Kind> kinds_;
  bool has_untimed_ = false;
  std::uint64_t stray_ends_ = 0;
  std::uint32_t first_stray_end_ = 0;
};

}  // namespace

const Format trace_format{
    "trace",
    {},
    ".trace.json",
    "a timeline as trace-event JSON, which Perfetto opens",
    [](const FormatArguments&) { return FormatNeeds{.globals = true, .whole_records = true}; },
    make_formatter<TraceFormatter>};

}  // namespace caliq

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <deque>

#include "format/support/fill_in.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/formats.hpp"
#include "query/output/serial_printer.hpp"
#include "query/output/timeline/record_layout.hpp"
#include "query/output/timeline/timeline.hpp"
#include "query/output/timeline/visit_tracker.hpp"

namespace caliq {
namespace {

using Phase = Timeline::Phase;
using Role = RecordLayout::Role;

class TraceFormatter final : public Formatter {
 public:
  explicit TraceFormatter(const FormatContext& context)
      : context_(context), route_(route_by_path(hierarchy_, context.job.catalog)) {}

  std::unique_ptr<Printer> printer() override {
    return make_serial_printer([this](Record record) { add(record); },
                               [this](const Run& run) { end_run(run); });
  }

  void finish(Record globals) override {
    end_run({{}, globals});
    if (timeline_.empty() && has_untimed_run_)
      throw Error(
          "no record has a time stamp, so there is no timeline; a profile holds totals only");
    for (const std::string& warning : warnings_) context_.job.warn(warning);
    timeline_.write(context_, globals);
  }

 private:
  struct Thread {
    std::uint32_t number;
    VisitTracker visits;
  };

  /// A layout, and what follows from it for all its records.
  struct Known {
    RecordLayout layout;
    std::uint32_t attribute = 0;
    std::uint32_t name = 0;
    std::vector<std::uint32_t> counters = {};
    Thread* thread = nullptr;  ///< of the last record, and these said who that was:
    std::array<Cell, 4> identity = {};
    bool has_lasting_identity = true;
  };

  Known& known_of(Record record) {
    std::unique_ptr<Known>& known = known_[record.shape->id];
    if (known) return *known;
    known = std::make_unique<Known>(Known{RecordLayout(fields_.of(*record.shape))});
    known->attribute = word(known->layout.attribute);
    known->name = word(known->layout.name.text_in(record));
    for (const RecordLayout::Counter& counter : known->layout.counters)
      known->counters.push_back(word(counter.name.text()));
    // The cell of an immediate text is an address, which the next batch uses again.
    for (const ValuePlace& id : {known->layout.rank, known->layout.pid, known->layout.tid})
      known->has_lasting_identity &= !id.is_immediate() || !is_text(id.type());
    return *known;
  }

  void add(Record record) {
    Known& known = known_of(record);
    const RecordLayout& layout = known.layout;
    has_untimed_ |= !layout.time;
    if (!layout.time) return;
    Thread& thread = thread_of(known, record);
    const std::int64_t time = layout.time.nanoseconds_in(record);
    const std::int64_t duration = layout.duration ? layout.duration.nanoseconds_in(record) : 0;
    const std::int64_t start = std::max<std::int64_t>(time - duration, 0);
    const std::uint32_t name =
        layout.name.is_immediate() ? word(layout.name.text_in(record)) : known.name;

    if (layout.role == Role::snapshot) {
      thread.visits.add(
          VisitTracker::Snapshot{path_of(record), layout.duration ? start : -1, time});
      if (known.attribute != 0)
        thread.visits.add({name, known.attribute, time, layout.begins, layout.is_outside_path});
      take_spans(thread);
    } else if (layout.role == Role::activity) {
      timeline_.add(kind(thread, Phase::slice, name), time, duration);
    } else if (layout.role == Role::async) {
      add_async(thread, {name, start, time});
    } else if (layout.role == Role::point) {
      if (layout.name) timeline_.add(kind(thread, Phase::marker, name), time, 0);
    } else if (const std::uint32_t path = path_of(record); paths_[path].name == name) {
      // Otherwise DEPTH has cut this visit off.
      timeline_.add(kind(thread, Phase::slice, name), start, time - start);
    }
    for (std::size_t i = 0; i < known.counters.size(); ++i) {
      const double value = record.value(layout.counters[i].slot).real();
      if (std::isfinite(value))
        timeline_.add(kind(thread, Phase::counter, known.counters[i]), time,
                      std::bit_cast<std::int64_t>(value));
    }
  }

  void take_spans(Thread& thread) {
    for (const VisitTracker::Span& span : thread.visits.spans) {
      span.is_outside_path
          ? add_async(thread, span)
          : timeline_.add(kind(thread, Phase::slice, span.name), span.start, span.end - span.start);
    }
    thread.visits.spans.clear();
  }

  void add_async(const Thread& thread, const VisitTracker::Span& span) {
    timeline_.add(kind(thread, Phase::begin, span.name), span.start, ++async_count_);
    timeline_.add(kind(thread, Phase::end, span.name), span.end, async_count_);
  }

  Thread& thread_of(Known& known, Record record) {
    const RecordLayout& layout = known.layout;
    const std::array<Cell, 4> identity{run_number_, layout.rank.in(record).cell,
                                       layout.pid.in(record).cell, layout.tid.in(record).cell};
    if (known.has_lasting_identity &&
        std::equal(identity.begin(), identity.end(), known.identity.begin(), std::equal_to()))
      return *known.thread;
    Timeline::Identity who{layout.rank.text_in(record),         layout.pid.text_in(record),
                           layout.process_name.text_in(record), layout.component.text_in(record),
                           layout.tid.text_in(record),          layout.thread_name.text_in(record)};
    if (layout.role == Role::activity)
      who.thread_name = who.tid = who.tid.empty() ? "GPU" : "GPU " + who.tid;
    Thread*& thread = thread_index_[who.rank + '\0' + who.pid + '\0' + who.tid];
    if (thread == nullptr)
      thread =
          &threads_.emplace_back(Thread{timeline_.add_thread(who), {paths_, context_.is_filtered}});
    known.identity = identity;
    return *(known.thread = thread);
  }

  Timeline::Kind kind(const Thread& thread, Phase phase, std::uint32_t name) {
    const std::pair key(std::uint64_t{thread.number} << 32U | name, static_cast<char>(phase));
    const auto [entry, is_new] = kinds_.try_emplace(key);
    if (is_new) entry->second = timeline_.add_kind(thread.number, phase, words_[name]);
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

  std::uint32_t path_of(Record record) {
    const std::uint32_t path = route_.follow(record);
    while (paths_.size() <= path) {
      const Hierarchy::Label& label = hierarchy_.labels()[paths_.size()];
      paths_.push_back({label.parent, paths_[label.parent].depth + 1, word(label.text)});
    }
    return path;
  }

  void end_run(const Run& run) {
    std::vector<VisitTracker::Mark> strays;
    for (Thread& thread : threads_) {
      for (const VisitTracker::Mark& end : thread.visits.finish()) strays.push_back(end);
      take_spans(thread);
    }
    if (!strays.empty() && !context_.is_filtered) {
      const std::string more =
          strays.size() > 1 ? fill_in(" (and {} more)", strays.size() - 1) : "";
      warnings_.push_back(fill_in("{}: \"{}\"{} ends without a begin", run.file.text(),
                                  words_[strays.front().name], more));
    }
    if (std::exchange(has_untimed_, false) && threads_.empty()) {
      has_untimed_run_ = true;
      warnings_.push_back(fill_in("{}: no record has a time stamp; it is left out of the timeline",
                                  run.file.text()));
    }
    threads_.clear();
    thread_index_.clear();
    kinds_.clear();
    ++run_number_;
    timeline_.end_run(run);
  }

  const FormatContext context_;
  FieldsBesidePath fields_{context_.job.catalog};
  Timeline timeline_;
  Hierarchy hierarchy_;
  Hierarchy::Route route_;
  std::vector<VisitTracker::Path> paths_ = std::vector<VisitTracker::Path>(1);
  std::vector<std::string> words_{""};
  boost::unordered_flat_map<std::string, std::uint32_t> word_index_;
  IdTable<std::unique_ptr<Known>> known_;
  std::int64_t async_count_ = 0;
  bool has_untimed_run_ = false;
  std::vector<std::string> warnings_;

  // Of the current run.
  Cell run_number_ = 1;
  std::deque<Thread> threads_;
  boost::unordered_flat_map<std::string, Thread*> thread_index_;
  boost::unordered_flat_map<std::pair<std::uint64_t, char>, Timeline::Kind> kinds_;
  bool has_untimed_ = false;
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

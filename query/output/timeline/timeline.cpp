#include "query/output/timeline/timeline.hpp"

#include <algorithm>
#include <charconv>

#include "format/support/fill_in.hpp"
#include "query/output/json_text.hpp"
#include "query/run_globals.hpp"

namespace caliq {
namespace {

char* write_microseconds(char* out, std::int64_t nanoseconds) {
  const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(nanoseconds, 0));
  out = std::to_chars(out, out + 20, size / 1000).ptr;
  const auto fraction = static_cast<unsigned>(size % 1000);
  *out++ = '.';
  for (const unsigned digit : {fraction / 100, fraction / 10 % 10, fraction % 10})
    *out++ = static_cast<char>('0' + digit);
  return out;
}

char* write_text(char* out, std::string_view text) {
  return std::ranges::copy(text, out).out;
}

}  // namespace

std::uint32_t Timeline::add_thread(const Identity& identity) {
  // Processes are numbered anew, since ranks repeat between runs and pids between hosts.
  const auto [process, is_new] =
      processes_of_run_.try_emplace({identity.rank, identity.pid}, processes_.size());
  if (is_new) processes_.push_back({identity, runs_.size()});
  const std::string numbered = identity.tid.empty() ? "main" : "thread " + identity.tid;
  threads_.push_back(
      {process->second, identity.thread_name.empty() ? numbered : identity.thread_name, is_new});
  return static_cast<std::uint32_t>(threads_.size() - 1);
}

Timeline::Kind Timeline::add_kind(std::uint32_t thread, Phase phase, std::string_view name) {
  std::string text =
      fill_in(R"({{"ph":"{}","pid":{},"tid":{},"name":{},)", static_cast<char>(phase),
              threads_[thread].process + 1, thread + 1, json_string(name));
  if (phase == Phase::begin || phase == Phase::end) text += R"("cat":"async",)";
  // A counter belongs to a process, and only an id keeps its threads apart.
  if (phase == Phase::counter && !threads_[thread].is_first)
    text += fill_in(R"("id":{},)", json_string(threads_[thread].name));
  kinds_.push_back({text + R"("ts":)", phase, runs_.size()});
  return static_cast<Kind>(kinds_.size() - 1);
}

void Timeline::flush() {
  spool_.append(events_);
  events_.clear();
}

void Timeline::end_run(const Run& run) {
  if (!processes_of_run_.empty()) runs_.push_back(run);
  processes_of_run_.clear();
}

/// Gives the earliest start.
std::optional<std::int64_t> Timeline::align_runs(const Warn& warn) {
  std::optional<std::int64_t> origin;
  for (const Run& run : runs_) {
    if (const auto start = start_of(run)) origin = std::min(*start, origin.value_or(*start));
  }
  for (const Run& run : runs_) {
    const auto start = start_of(run);
    shifts_.push_back(start && origin ? *start - *origin : 0);
    if (origin && !start)
      warn(fill_in("{}: no start time is recorded; it begins at 0 in the timeline",
                   run.file.text()));
  }
  return origin;
}

void Timeline::print(std::span<const Event> events, Buffer& out) const {
  for (const Event& event : events) {
    const Common& kind = kinds_[event.kind];
    char* at = write_text(out.room(kind.text.size() + 128), kind.text);
    at = write_microseconds(at, event.time + shifts_[kind.run]);
    if (kind.phase == Phase::slice) {
      at = write_microseconds(write_text(at, R"(,"dur":)"), event.value);
    } else if (kind.phase == Phase::counter) {
      at = write_cell(write_text(at, R"(,"args":{"value":)"), Type::real,
                      static_cast<Cell>(event.value));
      *at++ = '}';
    } else if (kind.phase != Phase::marker) {
      at = write_cell(write_text(at, R"(,"id2":{"local":")"), Type::int64,
                      static_cast<Cell>(event.value));
      at = write_text(at, "\"}");
    }
    out.advance_to(write_text(at, "},\n"));
  }
}

std::string Timeline::names() const {
  std::string text;
  for (std::size_t index = 0; index < processes_.size(); ++index) {
    const Identity& who = processes_[index].identity;
    const std::string component =
        who.component.empty() ? component_of(runs_[processes_[index].run]) : who.component;
    const std::string number = !who.rank.empty()  ? " rank " + who.rank
                               : !who.pid.empty() ? " pid " + who.pid
                                                  : "";
    JsonMembers args;
    args.add("name", json_string(who.process_name.empty() ? component + number : who.process_name));
    args.add("component", json_string(component));
    if (const Value rank = parse_number(who.rank); rank.type == Type::int64)
      args.add("mpi.rank", to_string(rank));
    text += fill_in(R"({{"ph":"M","pid":{},"name":"process_name","args":{{{}}}}},)"
                    "\n",
                    index + 1, args.join(","));
  }
  for (std::size_t index = 0; index < threads_.size(); ++index) {
    text += fill_in(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}}{})"
                    "\n",
                    threads_[index].process + 1, index + 1, json_string(threads_[index].name),
                    index + 1 < threads_.size() ? "," : "");
  }
  return text;
}

void Timeline::write(const FormatContext& context, Record globals) {
  JsonMembers metadata;
  if (const auto origin = align_runs(context.job.warn)) {
    metadata.add("starttime.sec", std::to_string(*origin / 1'000'000'000));
    metadata.add("starttime.nsec", std::to_string(*origin % 1'000'000'000));
  }
  for (const auto& [name, text] : globals_as_text(globals)) {
    Buffer number;
    const Value value = global_of({{}, globals}, name);
    if (is_number(value.type)) append_json_value(number, value);
    if (!name.starts_with("starttime."))
      metadata.add(name, number.empty() ? json_string(text) : number.view());
  }
  context.output.write(fill_in(R"({{"displayTimeUnit":"ns","otherData":{{{}}},"traceEvents":[)"
                               "\n",
                               metadata.join(",")));

  const std::size_t parts = spool_.size() / spool_events;
  run_indexed_tasks(parts > 0 ? context.job.threads : 1, parts + 1, [&]() -> IndexedTask {
    return [&, events = std::vector<Event>(), out = std::make_shared<Buffer>()](
               std::size_t part, Turn& turn) mutable {
      if (part < parts) {
        events.resize(spool_events);
        spool_.read(part * spool_events, events);
      }
      out->clear();
      print(part < parts ? events : events_, *out);
      turn.in_order(Gate::commit, [&] { context.output.write(out->view()); });
    };
  });
  context.output.write(names() + "]}\n");
}

}  // namespace caliq

#include "format/trace_event/nesting.hpp"

#include <algorithm>

namespace caliq::trace_event {
namespace {

const Attribute& nanoseconds(Catalog::Editor& editor, std::string_view name) {
  return editor.attribute(
      {name, Type::uint64, property::as_value | property::skip_events, {}, "nsec"});
}

/// A counter must not be taken for one of the values that every record has.
const Attribute& counter(Catalog::Editor& editor, const std::string& name) {
  const bool is_taken = name == "time" || name.starts_with("time.") || name == "region" ||
                        name == "region.count" || name == "pid" || name == "tid";
  return editor.attribute({is_taken ? "counter." + name : name, Type::real,
                           property::as_value | property::aggregatable});
}

}  // namespace

Nesting::Nesting(Catalog::Editor& editor, const ReadRequest& request, const Trace& trace,
                 std::int64_t origin)
    : request_(request),
      trace_(trace),
      origin_(origin),
      common_(editor),
      offset_(nanoseconds(editor, "time.offset.ns")) {}

void Nesting::add(const Event& event, Sink& sink) {
  if (event.track >= stacks_.size()) stacks_.resize(event.track + 1);
  std::vector<Visit>& stack = stacks_[event.track];
  if (event.is_slice()) return open(stack, event, sink);
  while (!stack.empty() && stack.back().event.end < event.start) close(stack, sink);
  add_point(stack, event, sink);
}

void Nesting::finish(Sink& sink) {
  for (std::vector<Visit>& stack : stacks_) {
    while (!stack.empty()) close(stack, sink);
  }
}

bool Nesting::contains(const Event& outer, const Event& inner) const {
  const bool are_pairs = outer.kind == Event::Kind::paired && inner.kind == Event::Kind::paired;
  if (are_pairs && outer.depth >= inner.depth) return false;
  if (inner.is_unended) return inner.start < outer.end;
  // Of a slice that sticks out, the larger part decides.
  if (inner.start < outer.end) return inner.end - outer.end < outer.end - inner.start;
  if (inner.end > outer.end) return false;
  // An empty slice at the very end: only the order in the file tells.
  return are_pairs || (trace_.has_children_first() && outer.start < outer.end &&
                       inner.position < outer.position);
}

/// A moment belongs to one slice only, so where two overlap, one is shortened.
void Nesting::open(std::vector<Visit>& stack, Event event, Sink& sink) {
  const auto shorten = [&](Event& slice, std::int64_t end) {
    constexpr std::int64_t rounding = 1000;
    overlaps_ += static_cast<int>(slice.end - end > rounding && !slice.is_unended);
    slice.end = std::min(slice.end, end);
  };
  while (!stack.empty() && !contains(stack.back().event, event)) {
    shorten(stack.back().event, event.start);
    close(stack, sink);
  }
  if (!stack.empty()) shorten(event, stack.back().event.end);
  const Node* parent = stack.empty() ? nullptr : stack.back().context.path;
  stack.push_back({event, context(parent, event, sink.editor)});
}

void Nesting::close(std::vector<Visit>& stack, Sink& sink) const {
  const Visit& visit = stack.back();
  const std::int64_t duration = visit.event.end - visit.event.start;
  auto* cells = sink.arena.allocate<Cell>(4);
  cells[0] = Value::of(static_cast<double>(duration - visit.in_children) / 1e9).cell;
  cells[1] = 1;
  cells[2] = static_cast<Cell>(visit.event.end) - static_cast<Cell>(origin_);
  cells[3] = static_cast<Cell>(duration);
  sink.records.push_back({visit.context.shape, cells});
  stack.pop_back();
  if (!stack.empty()) stack.back().in_children += duration;
}

void Nesting::add_point(const std::vector<Visit>& stack, const Event& event, Sink& sink) {
  const Node* path = stack.empty() ? nullptr : stack.back().context.path;
  if (event.kind == Event::Kind::counter) {
    // PerfFlowAspect dates a call's usage at its start, where a child may start too.
    constexpr std::size_t most_levels = 64;
    const auto outermost = stack.rbegin() + std::min(stack.size(), most_levels);
    for (auto visit = stack.rbegin(); visit != outermost && visit->event.start == event.start;
         ++visit) {
      if (trace_.labels[visit->event.label].first == trace_.labels[event.label].second)
        path = visit->context.path;
    }
  }
  const bool is_async = event.kind == Event::Kind::async;
  auto* cells = sink.arena.allocate<Cell>(2);
  cells[0] = static_cast<Cell>(is_async ? event.end : event.start) - static_cast<Cell>(origin_);
  cells[1] = static_cast<Cell>(is_async ? event.end - event.start : event.end);
  sink.records.push_back({context(path, event, sink.editor).shape, cells});
}

Nesting::Context Nesting::context(const Node* parent, const Event& event, Catalog::Editor& editor) {
  const auto kind =
      static_cast<std::uint64_t>(std::max<Event::Kind>(event.kind, Event::Kind::complete));
  const std::pair key(kind << 32U | (parent != nullptr ? parent->id : 0),
                      std::uint64_t{event.track} << 32U | event.label);
  const auto known = contexts_.find(key);
  if (known != contexts_.end()) return known->second;
  return contexts_[key] = make_context(parent, event, editor);
}

Nesting::Context Nesting::make_context(const Node* parent, const Event& event,
                                       Catalog::Editor& editor) {
  const auto& [name, category] = trace_.labels[event.label];
  const Node* path = event.is_slice() ? editor.text_node(parent, common_.region, name) : parent;
  const Node* details = describe_track(event.track, editor);
  const auto add_detail = [&](const char* attribute, const std::string& text) {
    details = with_detail(editor, request_, details, {attribute, text, false});
  };
  if (!category.empty() && event.kind != Event::Kind::counter) add_detail("category", category);

  std::vector<const Attribute*> columns{&offset_};
  if (event.is_slice()) {
    add_detail("event.end#region", name);
    columns = {&common_.time, &common_.count, &offset_,
               &nanoseconds(editor, "time.inclusive.duration.ns")};
  } else if (event.kind == Event::Kind::counter) {
    columns.push_back(&counter(editor, name));
  } else if (event.kind == Event::Kind::async) {
    add_detail("async", name);
    columns.push_back(&nanoseconds(editor, "async.duration.ns"));
  } else {
    add_detail("marker", name);
  }
  std::vector<const Node*> refs{path, details};
  std::erase(refs, nullptr);
  return {path, &editor.shape(refs, columns)};
}

const Node* Nesting::describe_track(std::uint32_t track, Catalog::Editor& editor) const {
  const auto& [pid, tid] = trace_.tracks[track];
  const Node* details = nullptr;
  const auto add = [&](const Metadatum& item) {
    if (!item.text.empty()) details = with_detail(editor, request_, details, item);
  };
  add({"pid", pid});
  if (const auto found = trace_.process_details.find(pid); found != trace_.process_details.end())
    std::for_each(found->second.begin(), found->second.end(), add);
  add({"tid", tid});
  if (const auto found = trace_.thread_names.find(track); found != trace_.thread_names.end())
    add({"thread.name", found->second, false});
  return details;
}

}  // namespace caliq::trace_event

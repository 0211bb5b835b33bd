#include "format/tau/call_tree.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <set>

#include "format/support/hash.hpp"

namespace caliq::tau {
namespace {

using Frames = std::span<const std::string_view>;

struct HashOfFrames {
  std::size_t operator()(Frames frames) const {
    std::uint64_t hash = hash_seed;
    for (const std::string_view frame : frames) hash = mix(hash, hash_bytes(frame));
    return hash;
  }
};

struct SameFrames {
  bool operator()(Frames a, Frames b) const { return std::ranges::equal(a, b); }
};

using Index = boost::unordered_flat_map<Frames, std::size_t, HashOfFrames, SameFrames>;

/// Rows by parameter and by call site split a timer's time once more.
bool is_breakdown(const Timer& timer) {
  return timer.groups.contains("TAU_PARAM") || timer.frames.back().starts_with("[CALLSITE]");
}

std::vector<Call> join_metrics(std::span<const Profile> profiles, Index& index, Arena& arena) {
  std::vector<Call> calls;
  std::vector<std::size_t> first_metrics;
  const std::size_t expected = profiles.empty() ? 0 : profiles.front().timers.size();
  index.reserve(expected);
  calls.reserve(expected);
  for (std::size_t metric = 0; metric < profiles.size(); ++metric) {
    for (const Timer& timer : profiles[metric].timers) {
      if (is_breakdown(timer)) continue;
      const Frames frames = timer.frames;
      const auto [entry, is_new] = index.try_emplace(frames, calls.size());
      if (is_new) {
        calls.push_back(
            {{}, frames, timer.groups, 0, {arena.filled(profiles.size(), 0.0), profiles.size()}});
        first_metrics.push_back(metric);
      }
      Call& call = calls[entry->second];
      if (first_metrics[entry->second] == metric) call.calls += timer.calls;
      call.values[metric] += timer.exclusive;
    }
  }
  return calls;
}

void subtract_paths_from_totals(std::vector<Call>& calls, const Index& index) {
  std::vector<double> wholes;
  for (const Call& call : calls)
    wholes.insert(wholes.end(), call.values.begin(), call.values.end());
  for (const Call& path : calls) {
    const auto entry = path.frames.size() > 1 ? index.find(path.frames.last(1)) : index.end();
    if (entry == index.end()) continue;
    Call& total = calls[entry->second];
    total.calls = std::max(0.0, total.calls - path.calls);
    for (std::size_t metric = 0; metric < path.values.size(); ++metric) {
      double& value = total.values[metric];
      value -= path.values[metric];
      // Each row is rounded to 16 digits.
      if (value < wholes[entry->second * path.values.size() + metric] * 1e-12) value = 0;
    }
  }
}

bool is_empty(const Call& call) {
  return call.calls == 0 &&
         std::ranges::all_of(call.values, [](double value) { return value == 0; });
}

void continue_cut_paths(std::vector<Call>& calls) {
  std::size_t depth = 0;
  for (const Call& call : calls) depth = std::max(depth, call.frames.size());
  if (depth < 2) return;
  constexpr std::size_t several = ~std::size_t{0};
  Index callers;  // by the frames that the paths of their children start with
  callers.reserve(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].frames.size() < depth - 1) continue;
    const auto [entry, is_new] = callers.try_emplace(calls[i].frames.last(depth - 1), i);
    if (!is_new) entry->second = several;
  }
  std::vector<std::size_t> tops(calls.size());  // a call further up, or itself
  std::ranges::iota(tops, 0);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Call& call = calls[i];
    const auto caller =
        call.frames.size() == depth ? callers.find(call.frames.first(depth - 1)) : callers.end();
    if (caller == callers.end() || caller->second == several) continue;
    std::size_t top = caller->second;
    while (tops[top] != top) top = tops[top] = tops[tops[top]];
    if (top == i) continue;
    tops[i] = top;
    call.parent = caller->second;
    call.frames = call.frames.last(1);
  }
}

}  // namespace

std::vector<Call> disjoint_calls(std::span<const Profile> profiles, Arena& arena) {
  Index index;
  std::vector<Call> calls = join_metrics(profiles, index, arena);
  subtract_paths_from_totals(calls, index);
  std::erase_if(calls, is_empty);
  continue_cut_paths(calls);
  return calls;
}

std::vector<const UserEvent*> distinct_events(const Profile& profile) {
  std::set<std::string_view> names;
  for (const UserEvent& event : profile.events) names.insert(event.name);
  std::vector<const UserEvent*> events;
  for (const UserEvent& event : profile.events) {
    const std::string_view name = event.name;
    const auto is_context_at = [&](std::size_t at) {
      if (at == std::string_view::npos) return false;
      return names.contains(name.substr(0, name.find_last_not_of(' ', at) + 1));
    };
    const bool repeats = name.starts_with("[GROUP=MAX_MARKER]") ||
                         name.starts_with("[GROUP=MIN_MARKER]") ||
                         is_context_at(name.find(" : ")) || is_context_at(name.rfind(" : "));
    if (!repeats && event.count > 0) events.push_back(&event);
  }
  return events;
}

}  // namespace caliq::tau

#include "query/output/report/run_summary.hpp"

#include <algorithm>
#include <cmath>

#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"
#include "query/fields.hpp"
#include "query/output/json_text.hpp"
#include "query/run_globals.hpp"

namespace caliq {
namespace {

using Numbers = std::vector<double>;

std::string json_list(const Numbers& numbers) {
  std::string text = "[";
  for (const double number : numbers) {
    if (text.size() > 1) text += ',';
    const bool is_whole = number == std::floor(number) && std::abs(number) < 1e15;
    text += !std::isfinite(number) ? "null"
            : is_whole             ? fill_in("{:.0f}", number)
                                   : fill_in("{:.7g}", number);
  }
  return text + ']';
}

std::string json_object(const JsonMembers& members) {
  return '{' + members.join(",") + '}';
}

std::string globals_json(const Run& run) {
  JsonMembers members;
  for (const auto& [name, text] : globals_as_text(run.globals))
    members.add(name, json_string(text));
  return json_object(members);
}

/// A long loop's iterations are averaged in groups.
std::string loop_json(const std::map<double, double>& values, std::size_t most_points,
                      double ranks) {
  const std::size_t group = (values.size() + most_points - 1) / most_points;
  Numbers numbers;
  Numbers means;
  std::size_t count = 0;
  for (const auto& [number, value] : values) {
    const std::size_t before = count++ % group;
    if (before == 0) {
      numbers.push_back(number);
      means.push_back(0);
    }
    means.back() += (value / ranks - means.back()) / static_cast<double>(before + 1);
  }
  return fill_in(R"({{"numbers":{},"values":{},"group":{}}})", json_list(numbers), json_list(means),
                 group);
}

/// The paths that a run has, and those above them, each after its parent. The root is the first.
class PathList {
 public:
  PathList(const Hierarchy& all, const RunSummary& summary) {
    index_[0] = 0;
    for (const auto& [key, sums] : summary.sums) {
      for (std::uint32_t path = key.second; index_.try_emplace(path).second;)
        path = all.labels()[path].parent;
    }
    for (auto& [path, index] : index_) {
      index = ids.size();
      ids.push_back(path);
      parents_.push_back(index_[all.labels()[path].parent]);
    }
  }

  [[nodiscard]] std::size_t index_of(std::uint32_t path) const { return index_.at(path); }

  /// Makes `values` exclusive and gives them inclusive.
  Numbers roll_up(Numbers& values, bool is_inclusive) const {
    Numbers totals(values.size());
    for (std::size_t i = values.size(); i-- > 0;) {
      if (is_inclusive && i > 0) values[i] = std::max(0.0, values[i] - totals[i]);
      totals[i] += values[i];
      if (i > 0) totals[parents_[i]] += totals[i];
    }
    return totals;
  }

  Numbers ids;

 private:
  std::map<std::uint32_t, std::size_t> index_;
  std::vector<std::size_t> parents_;
};

}  // namespace

bool RunSummary::continues_in(const RunSummary& other) const {
  const auto lasting_globals = [](const Run& of) {
    auto globals = globals_as_text(of.globals);
    std::erase_if(globals, [](const auto& global) {
      return global.first.starts_with("starttime.") || global.first == "mpi.rank" ||
             global.first == "hostname";
    });
    std::ranges::sort(globals);
    return globals;
  };
  return !ranks.empty() && !other.ranks.empty() &&
         folder_of(run.file.text()) == folder_of(other.run.file.text()) &&
         std::ranges::none_of(other.ranks,
                              [&](std::int64_t rank) { return ranks.contains(rank); }) &&
         lasting_globals(run) == lasting_globals(other.run);
}

void RunSummary::absorb(const RunSummary& other) {
  ++files;
  ranks.insert(other.ranks.begin(), other.ranks.end());
  for (const auto& [key, more] : other.sums) {
    sums[key].value += more.value;
    sums[key].visits += more.visits;
  }
  for (const auto& [loop, values] : other.iterations) {
    for (const auto& [number, value] : values) iterations[loop][number] += value;
  }
}

std::string RunSummary::json(const Hierarchy& paths, bool is_inclusive, std::size_t room) const {
  const PathList list(paths, *this);
  const std::size_t count = list.ids.size();
  std::map<std::int64_t, std::vector<std::pair<std::size_t, Sums>>> by_rank;
  for (const auto& [key, sum] : sums)
    by_rank[key.first].emplace_back(list.index_of(key.second), sum);

  Numbers self(count);
  Numbers visits(count);
  Numbers low(count, NAN);
  Numbers high(count, NAN);
  Numbers rank_numbers;
  std::string rank_totals;
  for (const auto& [rank, entries] : by_rank) {
    Numbers values(count);
    for (const auto& [index, sum] : entries) {
      values[index] = sum.value;
      visits[index] += sum.visits;
    }
    Numbers totals = list.roll_up(values, is_inclusive);
    for (std::size_t i = 0; i < count; ++i) self[i] += values[i];
    if (rank == no_rank || ranks.size() < 2) continue;
    for (std::size_t i = 0; i < count; ++i) {
      low[i] = std::fmin(low[i], totals[i]);
      high[i] = std::fmax(high[i], totals[i]);
    }
    if (count * ranks.size() > room) totals.resize(1);
    rank_numbers.push_back(static_cast<double>(rank));
    rank_totals += (rank_totals.empty() ? "" : ",") + json_list(totals);
  }
  bool has_spread = !rank_numbers.empty();
  for (const auto& [path, stored] : extremes) {
    if (!rank_numbers.empty() || path == 0) continue;
    low[list.index_of(path)] = stored.low;
    high[list.index_of(path)] = stored.high;
    has_spread |= stored.low != stored.high;
  }

  JsonMembers loops;
  for (const auto& [loop, values] : iterations) {
    loops.add(loop, loop_json(values, std::clamp<std::size_t>(room / 4, 20, 1000),
                              std::max(1.0, static_cast<double>(ranks.size()))));
  }
  std::string text = fill_in(
      R"({{"file":{},"files":{},"component":{},"globals":{},"paths":{},"self":{},"visits":{},"loops":{})",
      json_string(run.file.text()), files, json_string(component_of(run)), globals_json(run),
      json_list(list.ids), json_list(self), json_list(visits), json_object(loops));
  if (has_spread) text += fill_in(R"(,"low":{},"high":{})", json_list(low), json_list(high));
  if (!rank_numbers.empty())
    text += fill_in(R"(,"ranks":{},"byRank":[{}])", json_list(rank_numbers), rank_totals);
  return text + '}';
}

}  // namespace caliq

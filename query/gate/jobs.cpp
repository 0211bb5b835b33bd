#include "query/gate/jobs.hpp"

#include <algorithm>
#include <map>

#include "format/support/text.hpp"
#include "query/lookup.hpp"
#include "query/run_globals.hpp"
#include "query/stages/pass_through.hpp"

namespace caliq {
namespace {

std::optional<std::int64_t> as_rank(Value value) {
  if (is_text(value.type)) value = parse_number(value.text());
  if (value.type != Type::int64 && value.type != Type::uint64) return std::nullopt;
  return static_cast<std::int64_t>(value.cell);
}

}  // namespace

class JobFinder::Watcher final : public PassingWorker {
 public:
  explicit Watcher(JobFinder& finder) : finder_(finder), rank_(finder.rank_) {}

 private:
  void change(Batch& batch, Turn& /*turn*/) override {
    const std::lock_guard lock(finder_.mutex_);
    std::vector<Ranks>& by_run = finder_.by_run_;
    by_run.resize(std::max<std::size_t>(by_run.size(), batch.runs_before + batch.runs.size()));
    for (const Segment& segment : batch.segments) {
      Ranks& ranks = by_run[batch.runs_before + segment.run];
      const Column column = rank_.column(segment, batch.arena);
      for (std::size_t i = 0; column && i < segment.size; ++i) {
        if (i > 0 && column.cells[i] == column.cells[i - 1]) continue;
        if (const auto rank = as_rank(column[i])) ranks.insert(*rank);
      }
    }
  }

  JobFinder& finder_;
  Lookup rank_;
};

JobFinder::JobFinder(Catalog& catalog) : rank_(catalog.edit().name("mpi.rank")) {}

std::unique_ptr<Stage> JobFinder::stage(Stage& next) {
  return std::make_unique<PassThrough>(next, [this] { return std::make_unique<Watcher>(*this); });
}

std::optional<std::int64_t> JobFinder::only_rank(std::size_t index, const Run& run) const {
  const Ranks& ranks = by_run_.at(index);
  if (ranks.size() > 1) return std::nullopt;
  return !ranks.empty() ? *ranks.begin() : as_rank(global_of(run, rank_.text()));
}

std::vector<MeasuredJob> JobFinder::jobs(std::span<const Run> runs) const {
  std::vector<MeasuredJob> jobs;
  std::vector<std::tuple<std::int64_t, std::size_t, std::int64_t>> by_start;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (const auto rank = only_rank(index, runs[index])) {
      by_start.emplace_back(start_of(runs[index]).value_or(0), index, *rank);
    } else {
      const Ranks& ranks = by_run_[index];
      jobs.push_back({{index}, false, ranks.size(), ranks.empty() ? 0 : *ranks.rbegin()});
    }
  }
  std::ranges::sort(by_start);

  struct Series {
    std::vector<std::size_t> jobs;
    std::map<std::int64_t, std::size_t> runs_of_rank;
  };
  std::map<std::pair<std::string_view, std::string>, Series> all;
  for (const auto& [start, index, rank] : by_start) {
    Series& series = all[folder_and_size(runs[index])];
    const std::size_t number = series.runs_of_rank[rank]++;
    if (number == series.jobs.size()) {
      series.jobs.push_back(jobs.size());
      jobs.push_back({{}, true});
    }
    MeasuredJob& job = jobs[series.jobs[number]];
    job.runs.push_back(index);
    job.ranks = job.runs.size();
    job.last_rank = std::max(job.last_rank, rank);
  }
  return jobs;
}

std::pair<std::string_view, std::string> folder_and_size(const Run& run) {
  const Value size = global_of(run, "mpi.world.size");
  return {folder_of(run.file.text()), size ? to_string(size) : ""};
}

}  // namespace caliq

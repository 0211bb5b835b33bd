#include "query/gate/side.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cmath>

#include "format/support/fill_in.hpp"
#include "query/expression/arithmetic.hpp"
#include "query/path_labels.hpp"
#include "query/pipeline.hpp"

namespace caliq {
namespace {

class SideStage final : public Stage {
 public:
  SideStage(Catalog& catalog, const std::string& metric, bool is_filtered)
      : catalog_(catalog),
        metric_(catalog.edit().name(metric)),
        region_(catalog.edit().attribute({"region", Type::string, property::nested})),
        is_filtered_(is_filtered) {}

  std::unique_ptr<Worker> worker() override { return std::make_unique<SideWorker>(*this); }

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

  Side by_job(std::vector<MeasuredJob> jobs) {
    Side side{runs_, {}, {}, {}};
    for (const Node* path : paths_) side.regions.push_back({path, {}});
    std::vector<std::size_t> last_job(paths_.size());  // that had the region, from 1
    for (MeasuredJob& job : jobs) {
      const std::size_t number = side.jobs.size() + 1;
      std::optional<double> total;
      for (const std::size_t run : job.runs) {
        for (std::size_t at = starts_[run]; at < starts_[run + 1]; ++at) {
          const auto [region, value] = values_[at];
          std::vector<double>& values = side.regions[region].values;
          if (std::exchange(last_job[region], number) != number) values.push_back(0);
          values.back() += value;
          total = total.value_or(0) + value;
        }
      }
      if (!total) continue;
      side.totals.push_back(*total);
      side.jobs.push_back(std::move(job));
    }
    return side;
  }

 private:
  struct Sum {
    std::uint32_t run;
    std::uint32_t first_row;
    const Node* path;
    double value;
  };

  class SideWorker final : public Worker {
   public:
    explicit SideWorker(SideStage& stage)
        : stage_(stage), metric_(stage.metric_), paths_(stage.catalog_, stage.region_, to_string) {}

    void consume(Batch& batch, Turn& turn) override {
      sums_.clear();
      for (const Segment& segment : batch.segments) {
        const Node* path = paths_.of(*segment.shape);
        const Column column = path != nullptr ? metric_.column(segment, batch.arena) : Column();
        if (!is_number(column.type)) continue;
        const Column reals = as_reals(column, segment.size, batch.arena);
        double sum = 0;
        for (std::size_t i = 0; i < segment.size; ++i) sum += real_at(reals, i);
        sums_.push_back({segment.run, segment.first_row, path, sum});
      }
      const auto by_row = [](const Sum& a, const Sum& b) { return a.first_row < b.first_row; };
      if (!std::ranges::is_sorted(sums_, by_row)) std::ranges::sort(sums_, by_row);
      turn.in_order(Gate::commit, [&] { stage_.add(batch, sums_); });
    }

   private:
    SideStage& stage_;
    Lookup metric_;
    PathLabels paths_;
    std::vector<Sum> sums_;
  };

  struct Place {
    std::size_t region = 0;  ///< from 1
    std::size_t value = 0;   ///< its last in `values_`, from 1
  };

  void add(const Batch& batch, std::span<const Sum> sums) {
    auto sum = sums.begin();
    for (std::uint32_t index = 0; index < batch.runs.size(); ++index) {
      const Run& run = batch.runs[index].run;
      for (; sum != sums.end() && sum->run == index; ++sum) add(*sum, run);
      if (!batch.runs[index].ends) continue;
      if (values_.size() == starts_.back() && !is_filtered_) {
        throw Error(std::string(run.file.text()),
                    fill_in("a run has no {} in any region", metric_.text()));
      }
      runs_.push_back(run);
      starts_.push_back(values_.size());
    }
  }

  void add(const Sum& sum, const Run& run) {
    if (!std::isfinite(sum.value))
      throw Error(std::string(run.file.text()),
                  fill_in("a value of {} is not a finite number", metric_.text()));
    if (sum.value == 0) return;
    Place& place = places_[sum.path->id];
    if (place.region == 0) {
      paths_.push_back(sum.path);
      place.region = paths_.size();
    }
    if (place.value <= starts_.back()) {
      values_.emplace_back(place.region - 1, 0);
      place.value = values_.size();
    }
    values_[place.value - 1].second += sum.value;
  }

  Catalog& catalog_;
  Name metric_;
  const Attribute& region_;
  bool is_filtered_;
  std::vector<Run> runs_;
  std::vector<const Node*> paths_;                      ///< by region
  std::vector<std::pair<std::size_t, double>> values_;  ///< region and sum, run after run
  std::vector<std::size_t> starts_{0};                  ///< of each run's values
  IdTable<Place> places_;
};

}  // namespace

calql::Query side_query(calql::Query query, const std::string& metric) {
  query.select = {{{{"path"}}}, {{{metric}}}};
  return query;
}

Side measure_side(const Job& job, calql::Query query, const std::string& metric,
                  std::vector<Input> inputs, const ReadOptions& options) {
  const std::string first_input = inputs.front().name;
  query = side_query(std::move(query), metric);
  query.format = calql::Term{{"expand"}};
  Plan plan = bind(query, job.catalog, {});
  plan.request.runs = true;
  JobFinder finder(job.catalog);
  plan.request.columns.push_back(finder.rank_name());
  if (plan.request.context) plan.request.context->push_back(finder.rank_name());
  SideStage stage(job.catalog, metric, !query.where.empty() || query.under);
  Pipeline(job, plan, stage).run([&](Stage& first) {
    read_inputs(job, std::move(inputs), plan.request, *finder.stage(first), options);
  });
  Side side = stage.by_job(finder.jobs(stage.runs()));
  if (side.jobs.empty())
    throw Error(first_input,
                fill_in("no run on this side has any {} in the regions asked for", metric));
  return side;
}

}  // namespace caliq

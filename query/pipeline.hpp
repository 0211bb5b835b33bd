#pragma once

#include <memory>
#include <vector>

#include "query/bind/plan.hpp"

namespace caliq {

/// The stages of a plan, from the first that records meet up to `last`. It refers to its arguments.
class Pipeline {
 public:
  Pipeline(const Job& job, const Plan& plan, Stage& last)
      : Pipeline(job, plan, last, plan.steps.size()) {}

  /// With the first `steps` only.
  Pipeline(const Job& job, const Plan& plan, Stage& last, std::size_t steps);

  /// The stage of a step; after those, `last`.
  Stage& operator[](std::size_t step) { return step < stages_.size() ? *stages_[step] : last_; }

  /// Calls `supply` to send records into the first stage, checks that the names in the query were
  /// among them, and finishes every stage.
  void run(
      const std::function<void(Stage& first)>& supply,
      const std::function<void()>& before_finish = [] {});

 private:
  const Job& job_;
  const Plan& plan_;
  std::vector<std::unique_ptr<Stage>> stages_;
  Stage& last_;
};

}  // namespace caliq

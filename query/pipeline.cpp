#include "query/pipeline.hpp"

namespace caliq {

Pipeline::Pipeline(const Job& job, const Plan& plan, Stage& last)
    : job_(job), plan_(plan), first_(&last) {
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    stages_.push_back(
        std::visit([&](const auto& each) { return make_stage(job, each, *first_); }, *step));
    first_ = stages_.back().get();
  }
}

void Pipeline::run(const std::function<void(Stage& first)>& supply,
                   const std::function<void()>& before_finish) {
  try {
    supply(*first_);
    check_expectations(job_, plan_);
  } catch (const LimitReached&) {
    // The rest of the input is not needed, so nothing is known of what it lacks.
  }
  before_finish();
  first_->finish();
}

}  // namespace caliq

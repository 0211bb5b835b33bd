#include "query/pipeline.hpp"

namespace caliq {

Pipeline::Pipeline(const Job& job, const Plan& plan, Stage& last, std::size_t steps)
    : job_(job), plan_(plan), stages_(steps), last_(last) {
  for (std::size_t step = steps; step-- > 0;) {
    stages_[step] =
        std::visit([&](const auto& each) { return make_stage(job, each, (*this)[step + 1]); },
                   plan.steps[step]);
  }
}

void Pipeline::run(const std::function<void(Stage& first)>& supply,
                   const std::function<void()>& before_finish) {
  try {
    supply((*this)[0]);
    check_expectations(job_, plan_);
  } catch (const LimitReached&) {
    // The rest of the input is not needed, so nothing is known of what it lacks.
  }
  before_finish();
  (*this)[0].finish();
  check_word_comparisons(job_, plan_);
}

}  // namespace caliq

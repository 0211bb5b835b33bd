#pragma once

#include <span>
#include <vector>

#include "query/exec/stage.hpp"

namespace caliq {

/// The unit that an attribute declares or that its name implies; empty if neither.
std::string_view unit_of(const Attribute& attribute);

/// Gives each record `time`: its exclusive seconds, from whichever attribute its kind of file has.
struct TimePlan {
  explicit TimePlan(Catalog& catalog);

  struct Source {
    Name name;
    bool is_inclusive;
  };

  /// The source that records of this shape take their time from, and its slot; or null.
  [[nodiscard]] const Source* find(const Shape& shape, std::size_t& slot) const;

  /// Whether their time follows only from the other records of their run.
  [[nodiscard]] bool needs_run(const Shape& shape) const;

  Name time;
  Name rank;
  std::vector<Source> sources;  ///< in order of preference
};

std::unique_ptr<Stage> make_stage(const Job& job, const TimePlan& plan, Stage& next);

}  // namespace caliq

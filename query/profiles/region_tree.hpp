#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "query/fields.hpp"
#include "query/profiles/profiles.hpp"

namespace caliq {

/// The regions of all runs, and their numbers within the run that is being read.
class RegionTree {
 public:
  /// Where records of one shape belong.
  struct Place {
    std::int32_t region = -1;
    bool wants_kernel = false;  ///< in the one kernel below the region, if the run has just one
  };

  explicit RegionTree(std::vector<Profiles::Region>& regions) : regions_(regions) {}

  /// A GPU activity, or a sampled function, is a further level of the path.
  Place place(const Shape& shape, const std::vector<Field>& fields);

  /// Gives the region of a record, which becomes part of the run with all above it.
  std::int32_t visit(Place place);

  [[nodiscard]] const std::vector<std::int32_t>& in_run() const { return in_run_; }
  [[nodiscard]] std::int64_t number(std::int32_t region) const { return numbers_[region]; }
  void end_run();

 private:
  std::int32_t child(std::int32_t parent, std::string_view name, std::string_view kind);
  [[nodiscard]] std::int32_t only_kernel_below(std::int32_t region) const;

  std::vector<Profiles::Region>& regions_;
  boost::unordered_flat_map<std::pair<std::int32_t, std::string>, std::int32_t> children_;
  std::vector<std::int64_t> numbers_;  ///< by region; -1 if the run lacks it
  std::vector<bool> was_seen_;
  std::vector<std::int32_t> in_run_;
  std::int64_t next_number_ = 0;
};

/// The text of the node field with this name, if there is one.
std::optional<std::string> context_text(const std::vector<Field>& fields, std::string_view name);

}  // namespace caliq

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "query/output/call_tree.hpp"
#include "query/output/report/run_summary.hpp"
#include "query/output/value_place.hpp"

namespace caliq {

/// Adds up records, in order, into what a report keeps of each run.
class Summarizer {
 public:
  /// The summaries' paths are labels of `paths`.
  Summarizer(Catalog& catalog, const Metric& metric, Hierarchy& paths);

  void add(Record record);
  void end_run(const Run& run);

  /// `globals` are those of records that no run's end has followed.
  std::vector<RunSummary> finish(Record globals);

 private:
  /// The first of several names that a shape has a number for.
  class FirstNumber {
   public:
    FirstNumber(Catalog& catalog, std::span<const std::string_view> names);
    FirstNumber(Catalog& catalog, std::initializer_list<std::string_view> names)
        : FirstNumber(catalog, std::span(names)) {}

    ValuePlace in(const Shape& shape);

   private:
    std::vector<Lookup> lookups_;
  };

  /// A time series has a record for each block of iterations, beside the profile.
  struct Block {
    ValuePlace start, size, seconds;
  };

  /// What few shapes have.
  struct Extras {
    ValuePlace low, high;
    Block block;
  };

  struct Layout {
    ValuePlace value, rank, visits, iteration;
    Name loop;  ///< the outermost that counts its iterations
    std::unique_ptr<Extras> extras;
  };

  const Layout& layout_of(const Shape& shape);
  bool add_block(const Block& block, Record record);
  void add_iteration(Name loop, Value number, double value);

  const Metric& metric_;
  const Hierarchy& paths_;
  Hierarchy::Route route_;
  FieldsBesidePath fields_;
  Lookup values_;
  FirstNumber ranks_, visits_, lows_, highs_, block_starts_, block_sizes_, block_seconds_;
  IdTable<std::optional<Layout>> layouts_;

  std::vector<RunSummary> runs_;
  RunSummary current_;
  Name last_loop_;
  Value last_number_;
  double* iteration_sum_ = nullptr;  ///< of that loop and number
};

}  // namespace caliq

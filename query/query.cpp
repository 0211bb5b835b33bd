#include "query/query.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <utility>

#include "calql/parser.hpp"
#include "query/bind/plan.hpp"
#include "query/listing.hpp"
#include "query/pipeline.hpp"

namespace caliq {

calql::Query parse_query(std::string text) {
  calql::Parsed parsed = calql::parse(std::move(text));
  if (parsed.error) throw Error(*parsed.error);
  return std::move(parsed.query);
}

InputExtent read_inputs(const Job& job, std::vector<Input> inputs, ReadRequest request,
                        Stage& stage, const ReadOptions& options) {
  const std::size_t given = inputs.size();
  if (options.skips_bad_files) remove_bad_inputs(job, inputs, options.salvages);
  request.salvage = options.salvages;
  InputExtent extent = scan(job, inputs, request, stage, options.observer);
  extent.skipped_inputs = given - inputs.size();
  if (!options.is_share) extent.refuse_if_all_skipped();
  return extent;
}

namespace {

/// Gives false if a guess was wrong, and nothing is printed yet.
bool try_query(const calql::Query& query, std::vector<Input> inputs, Output& output,
               const QueryOptions& options, bool may_guess) {
  Catalog catalog;
  const Job job = options.read.job(catalog);
  Plan plan = bind(query, catalog, {options.output_path, output.is_terminal()});
  plan.request.may_guess &= may_guess;
  const bool can_repeat = may_guess && plan.aggregation() != nullptr &&
                          std::ranges::none_of(inputs, std::mem_fn(&Input::is_stream));

  Listing listing;
  if (options.subject != Subject::records)
    listing = make_listing(job, options, std::exchange(inputs, {}), plan);

  const auto presentation = make_presentation(job, *plan.presentation, output);
  const auto supply = [&](Stage& first) {
    if (options.subject != Subject::records)
      return feed(job, listing.records, listing.run_ends, first);
    read_inputs(job, std::move(inputs), plan.request, first, options.read);
  };
  try {
    Pipeline(job, plan, *presentation).run(supply, options.after_reading);
  } catch (const MissedGlobal&) {
    if (!can_repeat) throw;
    return false;
  }
  return true;
}

}  // namespace

void run_query(const calql::Query& query, std::vector<Input> inputs, Output& output,
               const QueryOptions& options) {
  QueryOptions counting = options;
  std::size_t given = 0;
  std::size_t to_skip = 0;  // the second try has the same warnings up to where the first ended
  counting.read.warn = [&](const std::string& warning) {
    if (++given > to_skip) options.read.warn(warning);
  };
  if (try_query(query, inputs, output, counting, true)) return;
  to_skip = std::exchange(given, 0);
  try_query(query, std::move(inputs), output, counting, false);
}

}  // namespace caliq

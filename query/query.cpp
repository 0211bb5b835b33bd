#include "query/query.hpp"

#include <caliq/error.hpp>
#include <utility>

#include "calql/parser.hpp"
#include "query/bind/plan.hpp"
#include "query/listing.hpp"

namespace caliq {

calql::Query parse_query(std::string text) {
  calql::Parsed parsed = calql::parse(std::move(text));
  if (parsed.error) throw Error(*parsed.error);
  return std::move(parsed.query);
}

void read_inputs(const Job& job, std::vector<Input> inputs, ReadRequest request, Stage& stage,
                 const ReadOptions& options) {
  if (options.skips_bad_files) remove_bad_inputs(job, inputs, options.salvages);
  request.salvage = options.salvages;
  scan(job, inputs, request, stage, options.observer);
}

void run_query(const calql::Query& query, std::vector<Input> inputs, Output& output,
               const QueryOptions& options) {
  Catalog catalog;
  const Job job{catalog, options.read.threads, options.read.warn};
  Plan plan = bind(query, catalog, {options.output_path, output.is_terminal()});

  Listing listing;
  if (options.subject != Subject::records)
    listing = make_listing(job, options, std::exchange(inputs, {}), plan);

  const auto presentation = make_presentation(job, plan.presentation, output);
  const auto aggregation =
      plan.aggregation ? make_aggregation(job, *plan.aggregation, *presentation) : nullptr;
  const auto transform =
      make_transform(job, plan.transform, aggregation ? *aggregation : *presentation);
  if (options.subject == Subject::records) {
    read_inputs(job, std::move(inputs), plan.request, *transform, options.read);
  } else {
    feed(job, listing.records, listing.run_ends, *transform);
  }
  check_expectations(job, plan);
  options.after_reading();
  transform->finish();
}

}  // namespace caliq

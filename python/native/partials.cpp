#include "python/native/frames.hpp"
#include "python/native/job.hpp"
#include "python/native/text.hpp"
#include "query/frame/frame_output.hpp"
#include "query/partial/partial.hpp"

namespace caliq::python {
namespace {

/// Of the inputs, if there are any, and then of the given partial results.
nb::bytes partial_of(const calql::Query& query, const nb::list& paths, const nb::list& partials,
                     const Reading& reading) {
  std::vector<std::string> states;
  for (const nb::handle partial : partials)
    states.push_back(string_of(nb::cast<nb::bytes>(partial)));
  return bytes_of(*compute(reading, [query = for_frame(query), paths = encode_paths(paths),
                                     states = std::move(states)](const ReadOptions& read) {
    Catalog catalog;
    const Plan plan = bind(query, catalog, {});
    Supply supply;
    if (!paths.empty()) {
      supply.records = [&](const Job& job, Stage& first) {
        return read_inputs(job, find_inputs(paths, read.threads), plan.request, first, read);
      };
    }
    for (const std::string& state : states) supply.partials.push_back(source_of(state));
    StringOutput output;
    write_partial(read.job(catalog), {query, plan}, supply, output);
    return std::move(output.text);
  }));
}

SharedFrame finished(const calql::Query& query, const nb::bytes& partial, const Reading& reading) {
  return {compute(reading,
                  [query = for_frame(query), state = string_of(partial)](const ReadOptions& read) {
                    Catalog catalog;
                    const Job job = read.job(catalog);
                    const Plan plan = bind(query, catalog, {});
                    FrameOutput output;
                    finish_partials(job, {query, plan}, {.partials = {source_of(state)}},
                                    *make_presentation(job, *plan.presentation, output));
                    return std::move(output.frame);
                  })};
}

}  // namespace

void bind_partials(nb::module_& module) {
  module.def("partial", partial_of);
  module.def("finish_partial", finished);
}

}  // namespace caliq::python

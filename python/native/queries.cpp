#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "calql/diagnostics.hpp"
#include "format/io/directory.hpp"
#include "python/native/frames.hpp"
#include "python/native/job.hpp"
#include "python/native/text.hpp"
#include "query/bind/plan.hpp"
#include "query/commands/shorthands.hpp"
#include "query/frame/frame_output.hpp"
#include "query/gate/gate.hpp"
#include "query/output/display.hpp"

namespace caliq::python {
namespace {

/// Finds the mistakes that need no input.
calql::Query checked_query(nb::handle text) {
  calql::Query query = parse_query(encode_text(text));
  Catalog catalog;
  bind(query.format ? query : for_frame(query), catalog, {});
  return query;
}

SharedFrame frame_of(const calql::Query& query, const nb::list& paths, const Reading& reading,
                     Subject subject) {
  return {compute(reading, [query = for_frame(query), paths = encode_paths(paths),
                            subject](const ReadOptions& read) {
    FrameOutput output;
    run_query(query, find_inputs(paths, read.threads), output, {read, subject});
    return std::move(output.frame);
  })};
}

SharedFrame list_runs(nb::handle text, const nb::list& paths, const Reading& reading,
                      bool only_varying) {
  calql::Query query = parse_query(encode_text(text));
  if (only_varying) {
    apply_shorthands({.lists_runs = true}, "", false, query);
  } else {
    query.where.push_back({.subject = {{"file"}}});  // so that even a single run has the column
  }
  return frame_of(query, paths, reading, only_varying ? Subject::records : Subject::globals);
}

void write_file(const calql::Query& query, const nb::list& paths, const Reading& reading,
                nb::handle path) {
  run_work(reading,
           [query, paths = encode_paths(paths), path = encode_path(path)](const ReadOptions& read) {
             std::vector<Input> inputs = find_inputs(paths, read.threads);
             refuse_compressed_name(path);
             FileOutput output(path, inputs);
             run_query(query, std::move(inputs), output, {read, Subject::records, path});
             stop_if_interrupted(read);
             output.commit();
           });
}

nb::bytes printed(calql::Query query, const nb::list& paths, const Reading& reading) {
  if (!query.format) query.format = calql::Term{{"table"}};
  const auto text = compute(reading, [query, paths = encode_paths(paths)](const ReadOptions& read) {
    StringOutput output;
    run_query(query, find_inputs(paths, read.threads), output, {read});
    return std::move(output.text);
  });
  return bytes_of(*text);
}

struct Verdict {
  SharedFrame rows;
  bool has_regressed = false;
  std::vector<std::string> notes;
};

nb::tuple compare_sides(nb::handle text, const nb::list& old_paths, const nb::list& new_paths,
                        const Reading& reading, nb::handle metric,
                        const std::optional<std::string>& fail_above,
                        const std::string& ignore_below) {
  GateOptions gate{encode_text(metric), {}, parse_percentage("ignore_below", ignore_below)};
  if (fail_above) gate.fail_above = parse_percentage("fail_above", *fail_above);
  const auto verdict = compute(
      reading, [query = for_frame(parse_query(encode_text(text))), before = encode_paths(old_paths),
                after = encode_paths(new_paths), gate](const ReadOptions& read) mutable {
        Verdict verdict;
        FrameOutput output;
        gate.note = [&](const std::string& note) { verdict.notes.push_back(printable(note)); };
        verdict.has_regressed =
            compare_runs(query, find_inputs(before, read.threads), find_inputs(after, read.threads),
                         output, {read}, gate);
        verdict.rows.packed = std::make_shared<PackedFrame>(std::move(output.frame));
        return verdict;
      });
  return nb::make_tuple(verdict->rows, verdict->has_regressed, verdict->notes);
}

nb::list list_inputs(const nb::list& paths, const Reading& reading) {
  const auto inputs = compute(reading, [paths = encode_paths(paths)](const ReadOptions& read) {
    return find_inputs(paths, read.threads);
  });
  nb::list names;
  for (const Input& input : *inputs) names.append(bytes_of(input.name));
  return names;
}

nb::list in_natural_order(const nb::list& paths) {
  std::vector<std::pair<std::string, nb::handle>> keyed;
  for (const nb::handle path : paths) keyed.emplace_back(encode_path(path), path);
  std::ranges::sort(
      keyed, [](const auto& a, const auto& b) { return naturally_before(a.first, b.first); });
  nb::list sorted;
  for (const auto& entry : keyed) sorted.append(entry.second);
  return sorted;
}

}  // namespace

void bind_queries(nb::module_& module) {
  nb::class_<Reading>(module, "Reading")
      .def(nb::init<unsigned, bool, bool, std::size_t, nb::callable>());

  nb::class_<calql::Query>(module, "Query")
      .def(
          "__init__",
          [](calql::Query* self, nb::handle text) { new (self) calql::Query(checked_query(text)); },
          nb::arg().none())
      .def_prop_ro("format",
                   [](const calql::Query& query) {
                     return query.format ? calql::lower_case(query.format->word.text) : "";
                   })
      .def_prop_ro("is_ordered", [](const calql::Query& query) { return !query.order_by.empty(); })
      .def("run",
           [](const calql::Query& query, const nb::list& paths, const Reading& reading) {
             return frame_of(query, paths, reading, Subject::records);
           })
      .def("write", write_file)
      .def("print", printed);

  module.def("runs", list_runs);
  module.def("compare", compare_sides, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
  module.def("files", list_inputs);
  module.def("in_natural_order", in_natural_order);
}

}  // namespace caliq::python

#include "tools/cali-query/command.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "calql/printer.hpp"
#include "query/commands/help.hpp"
#include "query/commands/workflow.hpp"
#include "tools/cali-query/arguments.hpp"
#include "tools/cali-query/self_profile.hpp"
#include "tools/common/tool.hpp"

namespace caliq {
namespace {

void run(Tool& tool, Arguments& arguments, const RunQuery& answer) {
  const CLI::App& app = tool.app();
  if (app.count("--help") > 0) {
    if (arguments.help_topic.empty()) throw CLI::CallForHelp();
    const std::optional<std::string> recipes = help_on_recipes(arguments.help_topic);
    return tool.open_output().write(recipes ? *recipes : help_on(arguments.help_topic));
  }
  SelfProfile profile(arguments.profile, arguments.profile_variables);
  profile.start_phase("Initialization");
  const QueryFlags flags = query_flags(app, arguments);
  const Subject subject = arguments.lists_attributes ? Subject::attributes
                          : arguments.lists_globals  ? Subject::globals
                                                     : Subject::records;
  const QueryOptions options{tool.read_options(), subject, tool.output_path(),
                             [&] { profile.start_phase("Writing"); }};

  const auto query_for = [&](std::vector<Input>& inputs) {
    calql::Query query = build_query(flags, inputs, options.read);
    apply_shorthands(arguments.shorthands, tool.output_path(),
                     !arguments.baseline.empty() || arguments.summarizes_workflow, query);
    return query;
  };
  if (arguments.explains) {
    std::vector<Input> named = tool.paths().empty() ? std::vector<Input>() : tool.inputs();
    const calql::Query query = query_for(named);
    // Not to the file of -o, which may hold a result.
    return FileOutput("-").write(
        arguments.baseline.empty() ? calql::to_text(query) + '\n'
                                   : explain_comparison(query, tool.output_path(), arguments.gate));
  }

  // Everything that is read, so that the output overwrites none of it.
  std::vector<Input> inputs = tool.inputs();
  const auto input_count = static_cast<std::ptrdiff_t>(inputs.size());
  std::vector<Input> baseline;
  if (!arguments.baseline.empty()) {
    refuse_spilled_baseline(app, arguments.baseline, tool.paths());
    baseline = find_inputs(arguments.baseline, options.read.threads);
  }
  inputs.insert(inputs.end(), baseline.begin(), baseline.end());
  if (arguments.query_file) inputs.push_back(describe_input(*arguments.query_file));
  Output& output = tool.open_output(inputs);
  inputs.erase(inputs.begin() + input_count, inputs.end());

  const calql::Query query = query_for(inputs);
  profile.start_phase("Processing");
  if (arguments.summarizes_workflow)
    return summarize_workflow(query, tool.paths(), std::move(inputs), output, options);
  if (baseline.empty()) return answer(query, std::move(inputs), output, options);
  arguments.gate.note = [&](const std::string& message) { tool.say(message); };
  if (compare_runs(query, std::move(baseline), std::move(inputs), output, options, arguments.gate))
    tool.report_regression();
}

}  // namespace

int run_query_command(const char* name, int argc, const char* const* argv, const RunQuery& query,
                      const Launch& launch) {
  Tool tool(name, "Filters, aggregates and prints the records of .cali files.", all_help);
  tool.set_launch(launch);
  Arguments arguments;
  add_options(tool.app(), arguments);
  return tool.run(argc, argv, [&] { run(tool, arguments, query); });
}

}  // namespace caliq

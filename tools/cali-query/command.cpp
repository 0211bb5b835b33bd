#include "tools/cali-query/command.hpp"

#include <fcntl.h>

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>

#include "calql/parser.hpp"
#include "calql/printer.hpp"
#include "query/flags.hpp"
#include "query/gate/gate.hpp"
#include "query/help.hpp"
#include "query/shorthands.hpp"
#include "query/workflow.hpp"
#include "tools/cali-query/self_profile.hpp"
#include "tools/common/tool.hpp"

namespace caliq {
namespace {

struct Arguments {
  QueryFlags flags;
  Shorthands shorthands;
  GateOptions gate;
  std::vector<std::string> baseline;
  bool explains = false;
  bool summarizes_workflow = false;
  std::optional<std::string> query;
  std::optional<std::string> query_file;
  std::optional<std::string> profile;
  std::string help_topic;
  bool lists_globals = false;
  bool lists_attributes = false;
};

/// Of several flags for a format, the earliest here wins.
constexpr std::array format_flags{"compact", "json", "expand", "format", "table", "tree"};

void add_options(CLI::App& app, Arguments& arguments) {
  QueryFlags& flags = arguments.flags;
  const auto add_text = [&](const char* names, std::optional<std::string>& target, const char* kind,
                            const char* help) {
    app.add_option_function<std::string>(
           names, [&target](const std::string& text) { target = text; }, help)
        ->type_name(kind);
  };
  app.set_help_flag();
  app.option_defaults()->group("Query");
  add_text("-q,--query", arguments.query, "CALQL", "The query");
  add_text("-Q,--query-file", arguments.query_file, "FILE", "Read the query from a file");
  add_text("-s,--select", flags.select, "LIST", "Keep records by a, -a, a=v, a<v or a>v");
  add_text("-a,--aggregate", flags.aggregate, "LIST", "Aggregates, such as count(),sum(x)");
  add_text("--aggregate-key", flags.aggregate_key, "LIST", "Attributes to group by, or none");
  add_text("--print-attributes", flags.print_attributes, "LIST",
           "Attributes to print; -a to leave a out");
  add_text("-S,--sort-by", flags.sort_by, "LIST", "Attributes to sort by");
  app.add_flag("-G,--list-globals", arguments.lists_globals,
               "Query the globals: a record for each run");
  app.add_flag("--list-attributes", arguments.lists_attributes,
               "Query the definitions of attributes");
  add_text("-P,--caliper-config", arguments.profile, "CONFIG",
           "Profile this run; see --help configs");
  app.add_option("-h,--help", arguments.help_topic,
                 "Print this, or one of: " + help_topics() + ", configs")
      ->expected(0, 1)
      ->type_name("[TOPIC]");

  app.option_defaults()->group("Questions about time");
  Shorthands& shorthands = arguments.shorthands;
  add_text("--top", shorthands.top, "N", "The N regions, or runs, with the most exclusive time");
  add_text("--under", shorthands.under, "REGION", "The tree from this region down");
  add_text("--depth", shorthands.depth, "N", "N levels of the tree; the last includes those below");
  app.add_flag("--runs", shorthands.lists_runs, "A row for each run, with the globals that vary");
  app.add_flag("--workflow", arguments.summarizes_workflow,
               "A row for each component of a workflow");
  app.add_flag("--explain", arguments.explains, "Print the query that the options stand for");

  app.option_defaults()->group("Comparison");
  CLI::Option* baseline = app.add_option("--baseline", arguments.baseline,
                                         "Compare the inputs with these runs; may be repeated")
                              ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                              ->allow_extra_args(false)
                              ->type_name("PATH")
                              ->excludes("--runs", "--list-globals", "--list-attributes");
  const auto add_percentage = [&](const char* name, auto& target, const char* help) {
    const auto set = [name, &target](const std::string& text) {
      target = parse_percentage(name, text);
    };
    app.add_option_function<std::string>(name, set, help)->type_name("PERCENT")->needs(baseline);
  };
  add_percentage("--fail-above", arguments.gate.fail_above, "Exit with 1 if a region rose by more");
  add_percentage("--ignore-below", arguments.gate.ignore_below,
                 "Ignore regions with less of the total; 0.1% by default");
  app.add_option("--metric", arguments.gate.metric, "What to compare; time by default")
      ->type_name("NAME")
      ->needs(baseline);

  app.get_option("--workflow")
      ->excludes("--baseline", "--runs", "--top", "--depth", "--explain", "--list-globals",
                 "--list-attributes");

  app.option_defaults()->group("Format");
  app.add_flag("-t,--table")->description("A table");
  app.add_flag("-T,--tree")->description("A tree of regions");
  add_text("--path-attributes", flags.path_attributes, "LIST",
           "The attributes that make up the tree");
  app.add_flag("--compact")
      ->description("The compact .cali encoding; packs many runs into one file");
  app.add_flag("-j,--json")->description("A JSON array");
  app.add_flag("-e,--expand")->description("Pairs of name=value");
  add_text("-f,--format", flags.format_template, "TEMPLATE",
           "Lines from a template with %name% or %[width]name%");
  add_text("--title", flags.title, "TEXT", "A first line for --format");
}

std::string read_query_file(const std::string& path) {
  const File file = File::open(path, O_RDONLY);
  std::string text;
  std::array<char, 4096> buffer{};
  while (const std::size_t count =
             text.size() <= calql::longest_query ? file.read_some(buffer) : 0) {
    text.append(buffer.data(), count);
  }
  return text;
}

/// `--baseline old/*` takes one file, and would leave the rest to count as new runs.
void refuse_spilled_baseline(const CLI::App& app, const std::vector<std::string>& baseline,
                             const std::vector<std::string>& paths) {
  // Inputs stand right after it, and again after another option.
  bool follows_baseline = false;
  bool has_spilled = false;
  bool is_spilled = false;
  for (const CLI::Option* option : app.parse_order()) {
    if (option->nonpositional()) {
      follows_baseline = option->check_lname("baseline");
    } else {
      is_spilled |= has_spilled && !follows_baseline;
      has_spilled |= follows_baseline;
    }
  }
  // Or the first is beside the baseline, and the last is somewhere else.
  const auto folder = [](const std::string& path) {
    return path.substr(0, path.rfind('/', path.size() - 2) + 1);
  };
  is_spilled |= paths.size() > 1 && folder(paths.front()) == folder(baseline.back()) &&
                folder(paths.back()) != folder(baseline.back());
  if (is_spilled) {
    throw Error(paths.front(),
                "it is not clear which side this is on: --baseline takes one path, so name a "
                "directory or repeat it");
  }
}

void run(Tool& tool, Arguments& arguments, const RunQuery& answer) {
  const CLI::App& app = tool.app();
  if (app.count("--help") > 0) {
    if (arguments.help_topic.empty()) throw CLI::CallForHelp();
    const std::optional<std::string> recipes = help_on_recipes(arguments.help_topic);
    return tool.open_output().write(recipes ? *recipes : help_on(arguments.help_topic));
  }
  SelfProfile profile(arguments.profile);
  profile.start_phase("Initialization");
  QueryFlags& flags = arguments.flags;
  flags.query = arguments.query        ? *arguments.query
                : arguments.query_file ? read_query_file(*arguments.query_file)
                                       : "";
  for (const char* format : format_flags) {
    if (!flags.format && app.count(std::string("--") + format) > 0) flags.format = format;
  }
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

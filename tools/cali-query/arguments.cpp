#include "tools/cali-query/arguments.hpp"

#include <fcntl.h>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>
#include "calql/parser.hpp"
#include "format/support/text.hpp"
#include "query/commands/help.hpp"

namespace caliq {
namespace {

/// Of several flags for a format, the earliest here wins.
constexpr std::array format_flags{"compact", "json", "expand", "format", "table", "tree"};

std::string read_query_file(const std::string& path) {
  // One byte more, so that the parser sees that it is too long.
  return File::open(path, O_RDONLY).read_at_most(calql::longest_query + 1);
}

/// As in `--baseline old* --fail-above 5% new*`: inputs right after it, and more after an option.
bool has_two_lists_of_inputs(const CLI::App& app) {
  bool follows_baseline = false;
  bool has_first_list = false;
  for (const CLI::Option* option : app.parse_order()) {
    if (option->nonpositional()) {
      follows_baseline = option->check_lname("baseline");
    } else if (follows_baseline) {
      has_first_list = true;
    } else if (has_first_list) {
      return true;
    }
  }
  return false;
}

/// As in `--baseline old/* new/*`: the first input is beside the baseline, and the last is not.
bool starts_beside(std::string_view baseline, const std::vector<std::string>& paths) {
  // The last character may be a directory's own slash.
  const auto folder = [](std::string_view path) {
    return folder_of(path.substr(0, path.size() - 1));
  };
  return paths.size() > 1 && folder(paths.front()) == folder(baseline) &&
         folder(paths.back()) != folder(baseline);
}

}  // namespace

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
  add_text("--caliper-config-vars", arguments.profile_variables, "KEY=VALUE,...",
           "The same, by CALI_ variables");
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

QueryFlags query_flags(const CLI::App& app, const Arguments& arguments) {
  QueryFlags flags = arguments.flags;
  flags.query = arguments.query        ? *arguments.query
                : arguments.query_file ? read_query_file(*arguments.query_file)
                                       : "";
  for (const char* format : format_flags) {
    if (!flags.format && app.count(std::string("--") + format) > 0) flags.format = format;
  }
  return flags;
}

void refuse_spilled_baseline(const CLI::App& app, const std::vector<std::string>& baseline,
                             const std::vector<std::string>& paths) {
  if (!has_two_lists_of_inputs(app) && !starts_beside(baseline.back(), paths)) return;
  throw Error(paths.front(),
              "it is not clear which side this is on: --baseline takes one path, so name a "
              "directory or repeat it");
}

}  // namespace caliq

#include <fcntl.h>

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>

#include "calql/parser.hpp"
#include "query/flags.hpp"
#include "query/help.hpp"
#include "tools/cali-query/self_profile.hpp"
#include "tools/common/tool.hpp"

namespace caliq {
namespace {

struct Arguments {
  QueryFlags flags;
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

void run(Tool& tool, Arguments& arguments) {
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

  std::vector<Input> inputs = tool.inputs();
  if (arguments.query_file) inputs.push_back(describe_input(*arguments.query_file));
  Output& output = tool.open_output(inputs);
  if (arguments.query_file) inputs.pop_back();  // it was there only to be protected
  const calql::Query query = build_query(flags, inputs, options.read);
  profile.start_phase("Processing");
  run_query(query, std::move(inputs), output, options);
}

}  // namespace
}  // namespace caliq

// NOLINTNEXTLINE(bugprone-exception-escape): only if an option is misdeclared
int main(int argc, char** argv) {
  caliq::Tool tool("cali-query", "Filters, aggregates and prints the records of .cali files.");
  caliq::Arguments arguments;
  caliq::add_options(tool.app(), arguments);
  return tool.run(argc, argv, [&] { caliq::run(tool, arguments); });
}

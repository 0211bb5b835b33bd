#pragma once

#include <CLI/App.hpp>
#include "query/commands/flags.hpp"
#include "query/commands/shorthands.hpp"
#include "query/gate/gate.hpp"

namespace caliq {

/// The options of cali-query, but for those that every Tool has.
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
  std::optional<std::string> profile_variables;
  std::string help_topic;
  bool lists_globals = false;
  bool lists_attributes = false;
};

/// Parsing then fills in `arguments`.
void add_options(CLI::App& app, Arguments& arguments);

/// After parsing: the flags, with the text of the query and the format that the options choose.
QueryFlags query_flags(const CLI::App& app, const Arguments& arguments);

/// `--baseline old/*` takes one file, and would leave the rest to count as new runs. Throws an
/// Error where the command line looks like that.
void refuse_spilled_baseline(const CLI::App& app, const std::vector<std::string>& baseline,
                             const std::vector<std::string>& paths);

}  // namespace caliq

#include "tools/common/manual.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

std::vector<std::string> spellings(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

std::vector<const CLI::Option*> shown_options(const CLI::App& app) {
  return app.get_options([](const CLI::Option* option) {
    return option->nonpositional() && !option->get_group().empty();
  });
}

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if ((escaped.empty() || escaped.back() == '\n') && (c == '.' || c == '\'')) escaped += "\\&";
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::string manual_page(const CLI::App& app, const std::string& appendix) {
  std::string page = fill_in(".TH {0} 1 \"\" \"caliq " CALIQ_VERSION
                             "\" \"User Commands\"\n.SH NAME\n{0} \\- {1}\n"
                             ".SH SYNOPSIS\n.B {0}\n[\\fIOPTION\\fR]... [\\fIFILE\\fR | "
                             "\\fIDIRECTORY\\fR | \\-]...\n.SH OPTIONS\n",
                             roff(app.get_name()), roff(app.get_description()));
  std::string group;
  for (const CLI::Option* option : shown_options(app)) {
    if (std::exchange(group, option->get_group()) != option->get_group() && group != "Options")
      page += ".SS " + roff(group) + '\n';
    page += fill_in(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                    roff(fill_in("{}", fmt::join(spellings(*option), ", "))),
                    option->get_expected_max() > 0 ? roff(option->get_type_name()) : "",
                    roff(option->get_description()));
  }
  page +=
      ".SH EXIT STATUS\n0 for success, 1 if a comparison found a regression, and 2 for any "
      "error.\n";
  return appendix.empty() ? page : page + ".SH CALQL\n.nf\n" + roff(appendix) + ".fi\n";
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> all;
  std::vector<std::string> without_files{"--threads"};
  for (const CLI::Option* option : shown_options(app)) {
    const bool takes_no_file = option->get_expected_max() > 0 &&
                               option->get_type_name() != "FILE" &&
                               option->get_type_name() != "PATH";
    for (const std::string& name : spellings(*option)) {
      all.push_back(name);
      if (takes_no_file && name != "--threads") without_files.push_back(name);
    }
  }
  std::string function = '_' + app.get_name();
  std::ranges::replace(function, '-', '_');
  return fill_in(
      R"(# Bash completion for {0}. Where this offers nothing, file names are completed.
{1}() {{
  local word=$2 previous=$3
  COMPREPLY=()
  case $previous in
    {2}) compopt +o default 2>/dev/null; return 0 ;;
  esac
  if [[ $word == -* ]]; then mapfile -t COMPREPLY < <(compgen -W '{3}' -- "$word"); fi
}}
complete -o default -F {1} {0}
)",
      app.get_name(), function, fmt::join(without_files, "|"), fmt::join(all, " "));
}

}  // namespace caliq

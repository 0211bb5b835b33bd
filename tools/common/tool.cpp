#include "tools/common/tool.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <climits>
#include <csignal>
#include <cstdio>

#include "calql/diagnostics.hpp"
#include "query/exec/resources.hpp"
#include "tools/common/manual.hpp"

namespace caliq {
namespace {

constexpr int success = 0;
constexpr int regression = 1;
constexpr int failure = 2;
constexpr unsigned most_threads = 1024;

std::array<char, PATH_MAX> unfinished_output{};

void remove_unfinished_output(int signal) {
  unlink(unfinished_output.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_on_signal(const std::string& path) {
  path.copy(unfinished_output.data(), unfinished_output.size() - 1);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, remove_unfinished_output) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

std::string unknown_option_message(const CLI::App& app) {
  const std::string typed = app.remaining().front();
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return "unknown option " + typed +
         calql::suggestion(typed.substr(0, typed.find('=')), {names.begin(), names.end()});
}

}  // namespace

Tool::Tool(const std::string& name, const std::string& description,
           std::string (*manual_appendix)())
    : app_(description, name), console_(name), manual_appendix_(manual_appendix) {
  app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeFirst);
  app_.get_formatter()->column_width(34);
}

void Tool::add_common_options() {
  app_.add_option("inputs", paths_, "Files or directories; - or none for standard input")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("");
  app_.option_defaults()->group("Input and output");
  app_.add_option("-o,--output", output_path_, "Write to a file")->type_name("FILE");
  app_.add_option("--threads", threads_, "Use this many threads; by default, one for each core")
      ->check(CLI::Range(1U, most_threads).description(""))
      ->type_name("N");
  app_.add_option("--memory-limit", memory_limit_,
                  "Sort on disk past this size, such as 500M; by default a quarter of memory")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  app_.add_flag("--skip-bad-files", skips_bad_files_, "Leave out files with faults, and name them");
  app_.add_flag("--salvage", salvages_, "Read the intact blocks of a damaged compact file");
  app_.add_flag("--strict", is_strict_, "Make every warning an error");
  app_.add_flag("-v,--verbose", is_verbose_, "Name each input as it is read");
  app_.add_flag("-V,--version", shows_version_, "Print the version");
  // For the build.
  app_.add_option("--generate", generated_)
      ->check(CLI::IsMember({"manual", "completion"}))
      ->group("");
}

void Tool::generate() {
  open_output().write(
      generated_ == "completion"
          ? bash_completion(app_)
          : manual_page(app_, manual_appendix_ != nullptr ? manual_appendix_() : ""));
}

int Tool::run(int argc, const char* const* argv, const std::function<void()>& work) {
  // Both then show as a failed write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  add_common_options();
  try {
    try {
      app_.parse(argc, argv);
      if (paths_.empty()) paths_ = launch_.usual_paths;
      const Resources usable = usable_resources();
      if (threads_ == 0) threads_ = std::max(usable.cores / launch_.sharing_cores, 1U);
      if (memory_limit_ == 0) memory_limit_ = usable.memory / 4 / launch_.sharing_memory;
      if (shows_version_) {
        std::fputs("caliq " CALIQ_VERSION "\n", stderr);
      } else {
        generated_.empty() ? work() : generate();
      }
    } catch (const CLI::CallForHelp&) {
      FileOutput("-").write(app_.help());
    }
    console_.end_progress();
    if (output_) output_->commit();
    return found_regression_ ? regression : success;
  } catch (const PipeClosed&) {
    console_.end_progress();
    return found_regression_ ? regression : success;
  } catch (const CLI::ExtrasError&) {
    console_.say(unknown_option_message(app_));
  } catch (const std::bad_alloc&) {
    console_.say("out of memory");
  } catch (const std::exception& error) {
    console_.say(error.what());
  }
  return failure;
}

ReadOptions Tool::read_options() {
  ReadOptions options{threads_, skips_bad_files_, salvages_};
  options.memory_budget = memory_limit_;
  options.warn = [this](const std::string& message) {
    if (is_strict_) throw Error(message + " (an error, with --strict)");
    console_.say("warning: " + message);
  };
  if (is_verbose_)
    options.observer.opened = [this](const Input& input) { console_.say("reading " + input.name); };
  if (console_.is_terminal()) {
    options.observer.progress = [this](std::uint64_t done, std::uint64_t total) {
      console_.show_progress(done, total);
    };
  }
  return options;
}

std::vector<Input> Tool::inputs() const {
  if (paths_.empty() && isatty(STDIN_FILENO) != 0)
    throw Error("name a file or a directory to read, or see --help");
  return find_inputs(paths_, threads_);
}

Output& Tool::open_output(std::span<const Input> inputs) {
  refuse_compressed_name(output_path_);
  output_ = std::make_unique<FileOutput>(output_path_, inputs);
  if (!output_->draft_path().empty()) remove_on_signal(output_->draft_path());
  if (!output_->is_terminal()) return *output_;
  terminal_ = std::make_unique<TerminalOutput>(*output_, console_, launch_.is_relayed);
  return *terminal_;
}

}  // namespace caliq

#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "query/query.hpp"
#include "tools/common/console.hpp"
#include "tools/common/launch.hpp"

namespace caliq {

/// What the command-line tools share: their common options, messages, progress and exit status.
class Tool {
 public:
  /// `manual_appendix` gives plain text for the end of the manual page.
  Tool(const std::string& name, const std::string& description,
       std::string (*manual_appendix)() = nullptr);

  /// For the tool's own options. Of one that is given twice, the first counts.
  CLI::App& app() { return app_; }

  void set_launch(const Launch& launch) { launch_ = launch; }

  /// Parses the arguments, calls `work` and gives the exit status.
  int run(int argc, const char* const* argv, const std::function<void()>& work);

  // For `work`.
  [[nodiscard]] ReadOptions read_options();
  [[nodiscard]] std::vector<Input> inputs() const;
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  /// It is committed when `work` returns.
  Output& open_output(std::span<const Input> inputs = {});
  [[nodiscard]] const std::string& output_path() const { return output_path_; }
  void say(std::string_view message) { console_.say(message); }
  /// Makes the exit status 1. The output is still committed.
  void report_regression() { found_regression_ = true; }

 private:
  void add_common_options();
  void generate();

  CLI::App app_;
  Console console_;
  Launch launch_;
  std::string (*manual_appendix_)();
  std::unique_ptr<FileOutput> output_;
  std::unique_ptr<TerminalOutput> terminal_;
  std::vector<std::string> paths_;
  std::string output_path_;
  std::string generated_;
  std::size_t memory_limit_ = 0;
  unsigned threads_ = 0;
  bool found_regression_ = false;
  bool skips_bad_files_ = false;
  bool salvages_ = false;
  bool is_strict_ = false;
  bool is_verbose_ = false;
  bool shows_version_ = false;
};

}  // namespace caliq

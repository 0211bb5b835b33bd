#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "format/io/output.hpp"

namespace caliq {

/// Standard error: messages, and on a terminal a progress bar once the work has taken a while.
/// Any thread may call it.
class Console {
 public:
  explicit Console(std::string tool_name);

  void say(std::string_view message);

  /// `total` is 0 if it is unknown.
  void show_progress(std::uint64_t done, std::uint64_t total);

  /// Takes the bar away for good.
  void end_progress();

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

 private:
  void erase_bar();

  const std::string tool_name_;
  const bool is_terminal_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_update_;
  bool has_bar_ = false;
};

/// An output that is a terminal too, and so cannot share it with the bar.
class TerminalOutput final : public Output {
 public:
  /// One that `is_relayed` may end in a file or a pipe, and is written to as those are.
  TerminalOutput(Output& terminal, Console& console, bool is_relayed)
      : terminal_(terminal), console_(console), is_relayed_(is_relayed) {}

  void write(std::string_view bytes) override {
    console_.end_progress();
    terminal_.write(bytes);
  }
  [[nodiscard]] bool is_terminal() const override { return !is_relayed_; }

 private:
  Output& terminal_;
  Console& console_;
  bool is_relayed_;
};

}  // namespace caliq

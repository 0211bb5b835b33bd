#include "tools/common/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "format/support/fill_in.hpp"
#include "query/output/display.hpp"

namespace caliq {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds first_update{500};
constexpr std::chrono::milliseconds between_updates{100};
constexpr std::size_t bar_width = 30;

void print(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

}  // namespace

Console::Console(std::string tool_name)
    : tool_name_(std::move(tool_name)),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      next_update_(Clock::now() + first_update) {}

void Console::say(std::string_view message) {
  const std::lock_guard lock(mutex_);
  erase_bar();
  print(fill_in("{}: {}\n", tool_name_, printable_lines(message)));
}

void Console::show_progress(std::uint64_t done, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_update_) return;
  next_update_ = Clock::now() + between_updates;
  has_bar_ = true;
  if (total == 0) return print(fill_in("\r{} MB read\x1b[K", done / 1'000'000));
  done = std::min(done, total);
  print(fill_in("\r[{:<{}}] {:3}% of {} MB\x1b[K", std::string(done * bar_width / total, '#'),
                bar_width, done * 100 / total, (total + 999'999) / 1'000'000));
}

void Console::end_progress() {
  const std::lock_guard lock(mutex_);
  erase_bar();
  next_update_ = Clock::time_point::max();
}

void Console::erase_bar() {
  if (std::exchange(has_bar_, false)) print("\r\x1b[K");
}

}  // namespace caliq

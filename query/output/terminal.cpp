#include "query/output/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "format/support/fill_in.hpp"

namespace caliq {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::optional<Terminal> Terminal::find() {
  if (!variable("NO_COLOR").empty() || variable("TERM") == "dumb") return std::nullopt;
  Terminal terminal;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    terminal.columns = size.ws_col;
  for (const char* name : {"LANG", "LC_CTYPE", "LC_ALL"}) {
    const std::string_view locale = variable(name);
    const auto mentions = [&](std::string_view text) { return locale.contains(text); };
    if (!locale.empty()) terminal.has_unicode = mentions("UTF") || mentions("utf");
  }
  return terminal;
}

std::string Terminal::bold(std::string_view text) {
  return fill_in("\x1b[1m{}\x1b[0m", text);
}

std::string Terminal::faint(std::string_view text) {
  return fill_in("\x1b[2m{}\x1b[0m", text);
}

std::string Terminal::share_bar(double own, double total, std::size_t cells) const {
  const auto width = [&](double share) {
    return static_cast<std::size_t>(
        std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(cells)));
  };
  std::string bar;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    bar += cell < width(own)     ? (has_unicode ? "█" : "#")
           : cell < width(total) ? (has_unicode ? "░" : "-")
                                 : " ";
  }
  const std::string percentage = fill_in("{:5.1f}%", 100 * total);
  return fill_in("\x1b[36m{}\x1b[0m {} ", bar, total < 0.01 ? faint(percentage) : percentage);
}

}  // namespace caliq

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace caliq {

/// How to draw for a person at a terminal.
class Terminal {
 public:
  /// The one on standard output, unless NO_COLOR or TERM=dumb asks for plain text.
  static std::optional<Terminal> find();

  static std::string bold(std::string_view text);
  static std::string faint(std::string_view text);

  /// `cells` wide, then the percentage and a space. The part that is `own` stands out.
  [[nodiscard]] std::string share_bar(double own, double total, std::size_t cells) const;

  /// The columns that a bar takes beyond its cells.
  static constexpr std::size_t bar_margin = 8;

  std::size_t columns = 80;
  bool has_unicode = false;
};

}  // namespace caliq

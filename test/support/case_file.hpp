#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "test/support/sandbox.hpp"

namespace caliq::test {

/// A step of a .test file, whose syntax test/README.md gives.
struct Step {
  enum class Kind : std::uint8_t { file, command, terminal_command };

  Kind kind = Kind::command;
  int line = 0;
  std::string head;       ///< the file's name, or the command
  Outcome expected = {};  ///< for a file, `out` is its content
};

struct CaseFile {
  std::vector<Step> steps;
  bool is_text_only = false;       ///< it has no meaning for inputs in another encoding
  std::vector<std::string> needs;  ///< programs that not every build has
};

CaseFile read_case_file(const std::string& path);

/// Without the blanks that end its lines and the empty lines that end it, which editors remove.
std::string without_trailing_blanks(const std::string& text);

}  // namespace caliq::test

#include "test/support/case_file.hpp"

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <sstream>

namespace caliq::test {
namespace {

bool remove_prefix(std::string& line, std::string_view prefix) {
  if (!line.starts_with(prefix)) return false;
  line.erase(0, prefix.size());
  return true;
}

/// From "NAME TYPE VALUE...".
Step file_of_values(const std::string& description, int line) {
  constexpr std::array types{"usr", "int", "uint", "string", "addr", "double", "bool", "type"};
  std::istringstream words(description);
  std::string name;
  std::string type;
  words >> name >> type;
  const auto type_id = std::ranges::find(types, type) - types.begin();
  std::string text = "__rec=node,id=20,attr=10,data=1,parent=" + std::to_string(type_id) +
                     "\n__rec=node,id=21,attr=8,data=x,parent=20\n";
  for (std::string value; words >> value;) text += "__rec=ctx,attr=21,data=" + value + "\n";
  return {Step::Kind::file, line, name, {.out = text, .err = ""}};
}

}  // namespace

CaseFile read_case_file(const std::string& path) {
  CaseFile file;
  std::vector<Step>& steps = file.steps;
  std::istringstream lines(read_file(path));
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    if (line.starts_with("# ") || (line.empty() && steps.empty())) continue;
    if (line == "@text-only") {
      file.is_text_only = true;
    } else if (remove_prefix(line, "@needs ")) {
      file.needs.push_back(line);
    } else if (remove_prefix(line, "@file ")) {
      steps.push_back({Step::Kind::file, number, line});
    } else if (remove_prefix(line, "@values ")) {
      steps.push_back(file_of_values(line, number));
    } else if (remove_prefix(line, "$ ")) {
      steps.push_back({Step::Kind::command, number, line});
    } else if (remove_prefix(line, "tty$ ")) {
      steps.push_back({Step::Kind::terminal_command, number, line});
    } else if (steps.empty()) {
      throw Error(path + ":" + std::to_string(number), "expected a file or a command");
    } else if (remove_prefix(line, "> ")) {
      steps.back().head += "\n" + line;
    } else if (remove_prefix(line, "@exit ")) {
      steps.back().expected.status = std::stoi(line);
    } else if (remove_prefix(line, "! ")) {
      steps.back().expected.err += line + "\n";
    } else {
      steps.back().expected.out += line + "\n";
    }
  }
  return file;
}

std::string without_trailing_blanks(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n') result.erase(result.find_last_not_of(' ') + 1);
    result += c;
  }
  while (result.ends_with("\n\n") || result == "\n") result.pop_back();
  return result;
}

}  // namespace caliq::test

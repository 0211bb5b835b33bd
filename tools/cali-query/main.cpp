#include "tools/cali-query/command.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only if an option is misdeclared
int main(int argc, char** argv) {
  return caliq::run_query_command("cali-query", argc, argv, caliq::run_query);
}

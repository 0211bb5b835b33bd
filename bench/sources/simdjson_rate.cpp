// Prints the megabytes a second at which simdjson parses a file that is already in memory, at best.

#include <simdjson.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  simdjson::padded_string text;
  if (argc != 2 || simdjson::padded_string::load(argv[1]).get(text) != simdjson::SUCCESS) return 2;
  simdjson::dom::parser parser;
  double best = 0;
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    if (parser.parse(text).error() != simdjson::SUCCESS) return 1;
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, static_cast<double>(text.size()) / time.count());
  }
  std::printf("%.0f\n", best);
}

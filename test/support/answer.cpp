#include "test/support/answer.hpp"

#include "query/query.hpp"

namespace caliq::test {

std::string answer(const std::string& query, const std::vector<std::string>& files,
                   unsigned threads, std::vector<std::string>* warnings) {
  std::vector<Input> inputs;
  inputs.reserve(files.size());
  for (const std::string& content : files) {
    inputs.push_back(memory_input(std::to_string(inputs.size()) + ".cali", content));
  }
  QueryOptions options;
  options.read.threads = threads;
  if (warnings != nullptr) {
    options.read.warn = [&](const std::string& message) { warnings->push_back(message); };
  }
  StringOutput output;
  run_query(parse_query(query), std::move(inputs), output, options);
  return std::move(output.text);
}

}  // namespace caliq::test

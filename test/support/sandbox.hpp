#pragma once

#include <string>

namespace caliq::test {

struct Outcome {
  int status = 0;  ///< as a shell reports it
  std::string out;
  std::string err;
};

/// A temporary directory in which commands find the programs of this build. It starts with a copy
/// of test/data.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Creates the directories that `name` needs.
  void write(const std::string& name, const std::string& content) const;

  /// Runs a command with bash and `pipefail`. Its standard input is empty.
  Outcome run(const std::string& command) const;

  /// The same with one terminal as all three standard streams; `out` is what it was sent.
  [[nodiscard]] Outcome run_on_terminal(const std::string& command) const;

 private:
  std::string root_;
  std::string path_;
};

std::string read_file(const std::string& path);

}  // namespace caliq::test

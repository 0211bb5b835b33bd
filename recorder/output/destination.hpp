#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "format/io/output.hpp"

namespace caliq::recorder {

class ClaimedFile;

/// Where a channel writes: `stdout`, `stderr`, or a file name with `%attribute%` in it.
///
/// The first write of a run replaces a file, and later ones append. The process locks its files,
/// so another that is given the same name takes a different one, and says so. Each MPI rank gets a
/// name of its own. Calls must not overlap; failures throw an Error.
class Destination final : public Output {
 public:
  struct Options {
    std::optional<bool> appends;  ///< true: even to an earlier run's; false: never
    bool is_stream = false;       ///< one file for the whole run, which no other channel may use
    bool is_merged = false;       ///< it is for all ranks, and only rank 0 will write to it
  };

  /// Checks that it can be written, as far as the name is known yet.
  Destination(const std::string& pattern, Options options);

  /// A temporary file.
  Destination();

  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination() override;

  /// Before each piece of output: opens the file that the name stands for now, and removes from it
  /// what was provisional. A stream stays with its file, which gets its name once that is known.
  void start_piece();

  void write(std::string_view bytes) override;

  /// What is written from here on gives way to the next piece, if the file allows that.
  void start_provisional();
  [[nodiscard]] bool can_take_back() const;

  /// Empties the file.
  void restart();

  /// For reading what has been written to a temporary file.
  [[nodiscard]] Input as_input() const;

  [[nodiscard]] const std::string& pattern() const { return pattern_; }

  /// After `start_piece`, of a file.
  [[nodiscard]] const std::string& name() const;

  /// In the child of a fork.
  void forget_file();

 private:
  void release();

  std::string pattern_;
  Options options_;
  std::shared_ptr<ClaimedFile> file_;
  bool is_name_complete_ = true;
  std::optional<std::uint64_t> provisional_from_;
  std::uint64_t written_to_ = 0;
};

bool is_standard_stream(const std::string& name);

/// That, or another name that stands for no file of its own, such as /dev/null.
bool is_device(const std::string& name);

/// `name` in the directory that a setting gives, if any.
std::string in_directory(const std::string& directory, const std::string& name);

/// `text` before the suffix of a file name.
std::string before_suffix(std::string name, const std::string& text);

/// Like 260102-110203_%pid%_k3Xb0aQz71Lm, without a suffix.
std::string unique_name();

}  // namespace caliq::recorder

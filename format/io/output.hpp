#pragma once

#include <span>
#include <string>
#include <string_view>

#include "format/io/file.hpp"
#include "format/io/input.hpp"

namespace caliq {

/// Where bytes go. Calls must not overlap. A failed write throws an Error.
class Output {
 public:
  virtual ~Output() = default;
  virtual void write(std::string_view bytes) = 0;
  [[nodiscard]] virtual bool is_terminal() const { return false; }
};

class StringOutput final : public Output {
 public:
  void write(std::string_view bytes) override { text.append(bytes); }
  std::string text;
};

/// Throws an Error if the name promises compression, which no output has.
void refuse_compressed_name(const std::string& path);

/// Standard output, or a file that appears only when it is complete: a regular file is written
/// under another name and takes its place on `commit`. Devices and pipes are written in place.
class FileOutput final : public Output {
 public:
  /// An empty path or "-" is standard output. Missing directories are created. Refuses to write
  /// over any of `inputs`.
  explicit FileOutput(const std::string& path, std::span<const Input> inputs = {});
  FileOutput(const FileOutput&) = delete;
  FileOutput& operator=(const FileOutput&) = delete;
  ~FileOutput() override;

  void write(std::string_view bytes) override { file_.write(bytes); }
  [[nodiscard]] bool is_terminal() const override;

  void commit();

  /// The unfinished file, for a signal handler to remove; empty if there is none.
  [[nodiscard]] const std::string& draft_path() const { return draft_path_; }

 private:
  void open_draft(const std::string& path);

  File file_;
  std::string draft_path_;
  std::string final_path_;
};

}  // namespace caliq

#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "format/io/file.hpp"

namespace caliq::recorder {

/// An output file that this process has locked. Channels that give the same name share it.
/// Failures throw an Error.
class ClaimedFile {
 public:
  /// The file of this absolute path, opened but not changed. If another process has that, or a
  /// stream of this one, it is a file with the process id in its name.
  static std::shared_ptr<ClaimedFile> claim(const std::string& path, bool is_stream);

  explicit ClaimedFile(File file);

  /// The first write of a run drops what the file held, unless `keep` came before.
  void write(std::string_view bytes);
  void keep() { is_stale_ = false; }

  [[nodiscard]] bool is_regular() const { return is_regular_; }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] const File& file() const { return file_; }
  void cut_to(std::uint64_t size);

  /// Takes the place, and the name, of `other`.
  void move_to(ClaimedFile& other);

  /// For the last channel that used it. A file that was made for nothing is removed.
  void release();

  /// Taken last. It guards the list of claims, and not the files.
  static std::mutex& list_mutex();

  /// In the child of a fork, while that mutex is held: the files so far are the parent's.
  static void disown_all();

 private:
  ClaimedFile() = default;
  bool open(const std::string& path);
  void note_identity();

  File file_;
  std::string path_;
  std::uint64_t inode_ = 0;
  bool is_regular_ = false;
  bool is_stale_ = false;
  bool is_unused_ = false;
  bool is_stream_ = false;
  bool is_parents_ = false;
};

/// Makes the directories above `path`.
void make_directories_for(const std::string& path);

}  // namespace caliq::recorder

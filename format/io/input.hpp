#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace caliq {

class File;

/// The chunks of an input that start in a range of its bytes. Neighbouring parts have each record
/// once, even where an input turns out to be indivisible: the first part then has the rest.
struct InputPart {
  std::uint64_t begin = 0;
  std::uint64_t end = ~std::uint64_t{0};

  friend bool operator==(const InputPart&, const InputPart&) = default;
};

/// Something to read: a file, a pipe, or bytes in memory.
struct Input {
  std::string name;  ///< the path as it was given, which messages and `file` show
  std::uint64_t size = 0;
  bool is_stream = false;  ///< it can be read only once, and its size is unknown
  bool is_directory = false;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::shared_ptr<const File> file = nullptr;            ///< if set, read in place of the path
  std::shared_ptr<const std::string> content = nullptr;  ///< likewise
  InputPart part = {};
};

Input memory_input(std::string name, std::string content);

/// What is at `path`; standard input for "-". Whatever cannot be read fails when it is opened.
Input describe_input(const std::string& path);

/// Copies a stream to a temporary file, so that it can be read again.
void make_rereadable(Input& input);

}  // namespace caliq

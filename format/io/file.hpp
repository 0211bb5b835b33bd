#pragma once

#include <caliq/error.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace caliq {

/// The reader of a pipe has gone away, which is no failure.
class PipeClosed : public Error {
 public:
  using Error::Error;
};

/// The machine lacks descriptors, memory or space, which says nothing of the file at hand.
class Shortage : public Error {
 public:
  explicit Shortage(const Error& error) : Error(error) {}
};

/// Throws `system_error`, as a Shortage if it is one.
[[noreturn]] void fail_with_errno(const std::string& name, std::string_view doing);

/// An Error that says what `errno` says.
Error system_error(const std::string& name, std::string_view doing);

/// An open file descriptor. Failures throw an Error that holds the file's name.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const std::string& path, int flags);

  /// A second descriptor for one that stays open, such as standard output's.
  static File duplicate(int descriptor, const std::string& name);

  /// A file in the temporary directory that vanishes when it is closed.
  static File temporary();

  /// Some bytes from the current position; none at the end.
  std::size_t read_some(std::span<char> out) const;

  /// From the current position to the end, but no more than `size` bytes.
  [[nodiscard]] std::string read_at_most(std::size_t size) const;

  /// Fills `out`, unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> out) const;

  void write(std::string_view bytes) const;

  /// Unlike the destructor, reports a write that failed late, as on a network file system.
  void close();

  /// Forgets the descriptor without closing it.
  void abandon() { descriptor_ = -1; }

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace caliq

#pragma once

// Reads and writes .cali files, in the text and the compact encoding. doc/library.md is the guide.
// Every failure throws a caliq::Error.

#include <caliq/error.hpp>
#include <caliq/type.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace caliq {

/// A value. An address is an unsigned integer, and a type is its name.
using Datum =
    std::variant<std::monostate, std::int64_t, std::uint64_t, double, bool, std::string_view>;

/// One value of a record, with its attribute.
struct Entry {
  std::string_view name;
  Datum value;
  /// With `property::as_value` the value is stored with each record; without, once, in the context
  /// tree. The entries with `property::nested` make up the path, the outermost first.
  std::uint32_t properties = property::as_value;
  Type type = Type::none;  ///< for writing, it may be left to follow from the value
  std::string_view alias = {};
  std::string_view unit = {};
};

/// What `read_file` calls, in the order of the file. Any may be left empty. Their arguments are
/// valid during the call.
struct ReadHandlers {
  std::function<void(std::span<const Entry> record)> record = {};
  /// After the last record of each run. `file` is the name stored in a pack, else the path.
  std::function<void(std::string_view file, std::span<const Entry> globals)> run_end = {};
  /// For a file that is cut short or empty. If this is empty, that is an Error instead.
  std::function<void(const std::string& message)> warning = {};
};

/// Reads a file in either encoding, plain, gzip or zstd; "-" is standard input. It holds one block
/// of records at a time, and the context tree.
CALIQ_EXPORT void read_file(const std::string& path, const ReadHandlers& handlers);

enum class Encoding : std::uint8_t { text, compact };

/// Writes a file; "-" is standard output. It is for one thread at a time. A regular file appears,
/// or is replaced, only when it is closed without a failure. The destructor closes it too, unless
/// a write has thrown or an exception is on its way; it can only print a failure.
class CALIQ_EXPORT FileWriter {
 public:
  FileWriter(const std::string& path, Encoding encoding);
  FileWriter(FileWriter&&) noexcept;
  FileWriter& operator=(FileWriter&&) noexcept;
  ~FileWriter();

  void write(std::span<const Entry> record);

  /// The records since the last call form a run with these globals. Only the compact encoding
  /// stores `file`.
  void end_run(std::span<const Entry> globals, std::string_view file = {});

  void close();

 private:
  class State;
  State& open_state();

  std::unique_ptr<State> state_;
};

}  // namespace caliq

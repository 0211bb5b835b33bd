#pragma once

// Formatters only print: what they get is already filtered, aggregated and sorted. To add one,
// write its file and list it in formats.hpp.

#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "format/io/output.hpp"
#include "query/exec/stage.hpp"
#include "query/fields.hpp"

namespace caliq {

/// A whole result.
struct Result {
  std::span<const Record> records;       ///< in the order of the input
  std::span<const std::uint32_t> order;  ///< indexes into `records`, in the order to print
  Record globals;
};

class Formatter {
 public:
  /// One thread's side of the formatter.
  class Printer {
   public:
    virtual ~Printer() = default;

    /// Writes to the output at the commit gate, or in an order of its own.
    virtual void print(const Slice& slice, Turn& turn) = 0;

    /// Whether it keeps nothing of a shape past `print`, other than in an IdTable.
    [[nodiscard]] virtual bool takes_transient_shapes() const { return false; }
  };

  virtual ~Formatter() = default;

  /// For a format that `surveys`: records that will not be in the Result, because they go to disk.
  virtual void survey(std::span<const Record> /*records*/, std::uint64_t /*first_position*/) {}

  /// Comes next, for a format that surveys or needs the whole result; which lives until after
  /// `finish`.
  virtual void prepare(const Result& /*result*/) {}

  /// Null if `finish` prints everything.
  virtual std::unique_ptr<Printer> printer() { return nullptr; }

  /// `globals` are those that all runs agree on, if the format asked for them.
  virtual void finish(Record globals) = 0;
};

/// A formatter's arguments by name. A flag that is on has the value "true".
struct FormatArguments {
  std::map<std::string_view, std::string> values;

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const {
    return has(name) ? values.at(name) : "";
  }
  [[nodiscard]] std::size_t number(std::string_view name, std::size_t otherwise) const {
    return has(name) ? std::stoul(values.at(name)) : otherwise;
  }
};

/// All of it outlives the formatter.
struct FormatContext {
  const Job& job;
  const Selection& selection;
  const FormatArguments& arguments;
  Output& output;
  bool is_filtered = false;  ///< the query may have left records out
};

/// An output that takes the records themselves, in place of a format's bytes.
class RecordOutput : public Output {
 public:
  virtual std::unique_ptr<Formatter> formatter(const FormatContext& context) = 0;

 private:
  void write(std::string_view /*bytes*/) final {}
};

/// What a format needs from the rest of the query, given its arguments.
struct FormatNeeds {
  bool whole_result = false;
  bool globals = false;
  bool surveys = false;  ///< it sees every record before it prints one, but need not keep them
  bool surveys_without_list = false;  ///< the same, unless SELECT lists its columns
  bool whole_records = false;         ///< it stores records with their runs, and ignores SELECT
  bool ignores_select = false;
  bool shows_path = false;
  bool is_tree = false;                 ///< sorting places subtrees, so a missing key sorts last
  std::vector<std::string> names = {};  ///< attributes that its arguments name
};

struct Parameter {
  enum class Kind : std::uint8_t { flag, number, text, required_text };

  std::string_view name;
  Kind kind = Kind::flag;
};

/// A constant with no destructor, since the recorder prints before `main` and after it.
struct Format {
  std::string_view name;
  std::initializer_list<Parameter> parameters;
  std::string_view suffix;  ///< of an output file that asks for this format; may be empty
  std::string_view summary;
  FormatNeeds (*needs)(const FormatArguments& arguments);
  std::unique_ptr<Formatter> (*make)(const FormatContext& context);
};

template <class Concrete>
std::unique_ptr<Formatter> make_formatter(const FormatContext& context) {
  return std::make_unique<Concrete>(context);
}

}  // namespace caliq

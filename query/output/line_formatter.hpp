#pragma once

#include <string>

#include "query/output/display.hpp"
#include "query/output/formatter.hpp"
#include "query/output/line_template.hpp"

namespace caliq {

/// A format that prints each record on its own. Everything that follows from a record's shape is
/// put into a template once, so a record costs a few copies and its numbers.
class LineFormatter : public Formatter {
 public:
  explicit LineFormatter(const FormatContext& context)
      : context_(context), is_terminal_(context.output.is_terminal()) {}

  std::unique_ptr<Printer> printer() final;
  void finish(Record globals) final;

 protected:
  /// Left empty, the record is skipped. Called on any thread.
  virtual void describe(const Shape& shape, LineTemplate& line) const = 0;

  /// Whether the values of nodes reach a template through `add_field` alone.
  [[nodiscard]] virtual bool leaves_nodes_to_template() const { return false; }

  [[nodiscard]] virtual std::string header() const { return {}; }
  [[nodiscard]] virtual std::string footer(Record /*globals*/) const { return {}; }

  /// How many bytes at the start of each template separate it from the record before.
  [[nodiscard]] virtual std::size_t separator_size() const { return 0; }

  /// Lets a table end its early rows short. `position` is the record's, before sorting.
  virtual void trim(std::uint32_t /*position*/, Buffer& /*out*/) const {}
  std::uint32_t trimmed_records_ = 0;

  /// Users' text as it is, unless it is going to a terminal.
  [[nodiscard]] std::string guard(std::string_view text) const {
    return is_terminal_ ? printable(text) : std::string(text);
  }

  const FormatContext context_;
  const bool is_terminal_;

 private:
  class LinePrinter;

  void write(std::string_view text);

  bool has_started_ = false;
};

}  // namespace caliq

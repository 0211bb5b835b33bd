#pragma once

#include <string>
#include <vector>

#include "format/support/buffer.hpp"
#include "query/output/display.hpp"
#include "query/output/formatter.hpp"

namespace caliq {

/// How to print an immediate value.
struct CellStyle {
  void (*write)(Buffer& out, Value value, const CellStyle& style);
  std::size_t width = 0;
  Align align = Align::left;
  Type column_type = Type::none;
};

/// What all records of one shape print: fixed text, with gaps for the immediate values.
class LineTemplate {
 public:
  LineTemplate() = default;

  /// One that leaves gaps for the values of `nodes` too, and so serves every shape whose nodes have
  /// the same attributes. They are those of each reference in turn, innermost first.
  explicit LineTemplate(std::span<const Node* const> nodes) : nodes_(nodes.begin(), nodes.end()) {}

  void add_text(std::string_view text) { text_.append(text); }
  void add_cell(const Field& field, const CellStyle& style) {
    cells_.push_back({text_.size(), field.slot, field.attribute->type, style});
  }

  /// An immediate value, or the text of the levels.
  void add_field(const Field& field, const CellStyle& style);

  /// For one that was made with nodes.
  void print(const Cell* cells, std::span<const Node* const> nodes, Buffer& out) const;

  void print(const Cell* cells, Buffer& out) const {
    std::size_t done = 0;
    for (const Gap& gap : cells_) {
      out.append({text_.data() + done, gap.offset - done});
      done = gap.offset;
      gap.style.write(out, {gap.type, cells[gap.slot]}, gap.style);
    }
    out.append({text_.data() + done, text_.size() - done});
  }

  [[nodiscard]] std::size_t weight() const { return text_.size() + cells_.size() * sizeof(Gap); }

 private:
  struct Gap {
    std::size_t offset;
    std::size_t slot;
    Type type;
    CellStyle style;
    std::vector<std::uint8_t> levels = {};  ///< for a gap without a slot: places among the nodes
  };

  std::string text_;
  std::vector<Gap> cells_;
  std::vector<const Node*> nodes_;
};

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

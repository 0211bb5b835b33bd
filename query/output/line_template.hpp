#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "format/support/buffer.hpp"
#include "query/fields.hpp"
#include "query/output/display.hpp"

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
  /// What a node last gave in a gap, with the fixed text before it. Records that share no shape
  /// still share most of their nodes.
  struct Printed {
    const void* gap = nullptr;
    Cell key = 0;  ///< the value of a single level, or else the id of the innermost
    std::string text;
  };
  using RecentTexts = std::array<Printed, 2048>;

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

  /// For one that was made with nodes, and outlives `recent`.
  void print(const Cell* cells, std::span<const Node* const> nodes, RecentTexts& recent,
             Buffer& out) const;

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
    std::optional<std::uint8_t> innermost = {};  ///< if the others are its ancestors
  };

  static void print_levels(const Gap& gap, std::span<const Node* const> nodes, Buffer& out);

  std::string text_;
  std::vector<Gap> cells_;
  std::vector<const Node*> nodes_;
};

}  // namespace caliq

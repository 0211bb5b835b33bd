#include "format/compact/block.hpp"

#include <algorithm>

namespace caliq::compact {
namespace {

// Enough that a block's dictionary is a small part of it, and few enough that its columns are
// decoded within a core's cache.
constexpr std::size_t full_rows = 1 << 17;
constexpr std::size_t full_cells = 1 << 20;
constexpr std::size_t full_weight = 4 << 20;
constexpr std::size_t node_weight = 64;

}  // namespace

bool Block::is_full() const {
  return sequence_.size() >= full_rows || cell_count_ >= full_cells || weight_ >= full_weight;
}

void Block::weigh(const Shape& shape) {
  weight_ += node_weight;
  for (const Node* ref : shape.refs)
    weight_ += node_weight + (is_text(ref->value.type) ? ref->value.text().size() : 0);
}

Block::Known Block::add_shape(const Shape& shape) {
  shapes_.push_back(&shape);
  weigh(shape);
  const bool has_text = std::ranges::any_of(
      shape.columns, [](const Attribute* column) { return is_text(column->type); });
  return known_[shape.id] = {static_cast<std::uint32_t>(shapes_.size()),
                             static_cast<std::uint16_t>(shape.columns.size()), has_text};
}

std::size_t Block::add(std::span<const Record> records) {
  std::size_t taken = 0;
  for (; taken < records.size() && !is_full(); ++taken) {
    const Record record = records[taken];
    Cell* cells = add_row(*record.shape);
    const Known known = known_[record.shape->id];
    for (std::size_t slot = 0; slot < known.width; ++slot) {
      Cell cell = record.cells[slot];
      if (known.has_text && is_text(record.shape->columns[slot]->type)) {
        weight_ += text_of(cell).size();
        cell = store_text(texts_, text_of(cell));
      }
      cells[slot] = cell;
    }
  }
  return taken;
}

void Block::describe_run(const Run& run) {
  if (pieces_.empty() || pieces_.back().ends) pieces_.emplace_back();
  pieces_.back() = {static_cast<std::uint32_t>(sequence_.size()), run, false};
  weight_ += node_weight;
  if (run.globals.shape != nullptr) weigh(*run.globals.shape);
}

void Block::end_run(const Run& run) {
  describe_run(run);
  pieces_.back().ends = true;
}

std::vector<Block::Piece> Block::pieces() const {
  std::vector<Piece> pieces = pieces_;
  const auto rows = static_cast<std::uint32_t>(sequence_.size());
  if (!pieces.empty() && !pieces.back().ends) {
    pieces.back().end_row = rows;
  } else if (rows > (pieces.empty() ? 0 : pieces.back().end_row)) {
    pieces.push_back({rows, std::nullopt, false});
  }
  return pieces;
}

void Block::clear() {
  for (const Shape* shape : shapes_) known_[shape->id] = {};
  shapes_.clear();
  sequence_.clear();
  cell_count_ = weight_ = 0;
  texts_.reset();
  pieces_.clear();
}

}  // namespace caliq::compact

#include "format/compact/compact_writer.hpp"

#include <algorithm>
#include <cmath>

#include "format/compact/decimals.hpp"
#include "format/compact/head.hpp"
#include "format/compact/predictor_choice.hpp"
#include "format/compact/runs.hpp"
#include "format/support/hot_loop.hpp"

namespace caliq::compact {
namespace {

constexpr std::size_t header_room = file_header_size + BlockHeader::size;
/// A range pays for itself only where there is something to skip.
constexpr std::uint32_t fewest_rows_with_ranges = 1024;

template <class T>
std::pair<Cell, Cell> range_as(std::span<const Cell> cells, T lowest, T highest) {
  T low = highest;
  T high = lowest;
  for (const Cell cell : cells) {  // NaN changes neither
    low = std::min(low, std::bit_cast<T>(cell));
    high = std::max(high, std::bit_cast<T>(cell));
  }
  return {std::bit_cast<Cell>(low), std::bit_cast<Cell>(high)};
}

CALIQ_HOT_LOOP std::pair<Cell, Cell> range_of(Type type, std::span<const Cell> cells) {
  if (!cells.empty() && is_constant(cells)) cells = cells.first(1);
  if (type == Type::real) return range_as<double>(cells, -HUGE_VAL, HUGE_VAL);
  if (type == Type::int64) return range_as<std::int64_t>(cells, INT64_MIN, INT64_MAX);
  return range_as<std::uint64_t>(cells, 0, UINT64_MAX);
}

/// Replaces each text by its index among the distinct ones, which it gives.
std::string index_texts(std::span<Cell> cells) {
  boost::unordered_flat_map<std::string_view, Cell> indexes;
  Buffer texts;
  for (Cell& cell : cells) {
    const auto [entry, is_new] = indexes.try_emplace(text_of(cell), indexes.size());
    if (is_new) put_text(texts, entry->first);
    cell = entry->second;
  }
  return std::string(texts.view());
}

}  // namespace

class BlockEncoder::State {
 public:
  void encode(const Block& block, EncodedBlock& out) {
    arena_.reset();
    nodes_.clear();
    layout_ = {};
    const std::vector<Block::Piece> pieces = block.pieces();
    const std::vector<const Attribute*> globals = global_attributes(pieces);
    define_attributes(block, globals);
    lay_out(block);
    put_dictionary(block, globals);
    scratch_.clear();
    put_runs(pieces, nodes_, scratch_);
    sections_.add(scratch_.view());
    residuals_ = arena_.allocate<Cell>(layout_.rows);
    put_order(block);
    put_columns(block);

    out.bytes.clear();
    out.bytes.append('\0', header_room);
    const std::size_t head_size = sections_.finish(out.bytes);
    out.header = {
        .flags = !pieces.empty() && pieces.front().run ? BlockHeader::describes_first_run
                                                       : std::uint8_t{0},
        .head_size = static_cast<std::uint32_t>(head_size),
        .body_size = static_cast<std::uint32_t>(out.bytes.size() - header_room - head_size),
        .head_checksum = checksum(out.bytes.view().substr(header_room, head_size))};
    out.rows = layout_.rows;
    out.ended_runs = static_cast<std::uint32_t>(
        std::count_if(pieces.begin(), pieces.end(), std::mem_fn(&Block::Piece::ends)));
  }

 private:
  struct PreparedColumn {
    Type type;
    std::optional<std::pair<Cell, Cell>> range;
    std::string texts;
  };

  /// In the order in which the input defined them, which some formats print them in.
  void define_attributes(const Block& block, std::vector<const Attribute*> attributes) {
    IdTable<std::uint8_t>& seen = seen_nodes_;
    std::vector<const Node*> visited;
    const auto visit = [&](const Node* node) {
      return std::exchange(seen[node->id], 1) == 0 && (visited.push_back(node), true);
    };
    for (const Shape* shape : block.shapes()) {
      for (const Node* node : shape->refs) {
        for (; node != nullptr && visit(node); node = node->parent) {
          if (attributes.empty() || attributes.back() != node->attribute)
            attributes.push_back(node->attribute);
        }
      }
      for (const Attribute* column : shape->columns) {
        if (visit(column->node)) attributes.push_back(column);
      }
    }
    for (const Node* node : visited) seen[node->id] = 0;
    std::ranges::stable_sort(
        attributes, [](const Attribute* a, const Attribute* b) { return a->rank < b->rank; });
    for (const Attribute* attribute : attributes) nodes_.id_of(*attribute->node);
  }

  void lay_out(const Block& block) {
    boost::unordered_flat_map<std::uint32_t, std::uint32_t> lists;
    for (const Shape* shape : block.shapes()) {
      const auto [entry, is_new] = lists.try_emplace(shape->columns_id, layout_.lists.size());
      if (is_new) {
        std::vector<std::uint32_t>& list = layout_.lists.emplace_back();
        for (const Attribute* column : shape->columns) list.push_back(nodes_.id_of(*column->node));
      }
      layout_.shapes.push_back({entry->second, 0, 0});
    }
    const Sequence sequence = block.sequence();
    indexes_ = {arena_.allocate<std::uint32_t>(sequence.size()), sequence.size()};
    for (std::uint32_t row = 0; row < sequence.size(); ++row) {
      Layout::ShapeEntry& shape = layout_.shapes[sequence[row]];
      if (shape.size == 0) shape.first_row = row;
      indexes_[row] = shape.size++;
    }
    layout_.arrange();
  }

  void put_dictionary(const Block& block, std::span<const Attribute* const> globals) {
    Buffer& refs = scratch_;
    refs.clear();
    std::vector<std::uint64_t> last;
    for (const Shape* shape : block.shapes()) {
      put_varint(refs, shape->refs.size());
      last.resize(std::max(last.size(), shape->refs.size()));
      for (std::size_t i = 0; i < shape->refs.size(); ++i) {
        const std::uint64_t id = nodes_.id_of(*shape->refs[i]);
        put_varint(refs, zigzag(id - std::exchange(last[i], id)));
      }
    }
    Buffer& head = sections_.head;
    nodes_.put(head);
    put_varint(head, layout_.lists.size());
    for (const std::vector<std::uint32_t>& list : layout_.lists) {
      put_varint(head, list.size());
      for (const std::uint32_t id : list) put_varint(head, id);
    }
    put_varint(head, layout_.shapes.size());
    for (const Layout::ShapeEntry& shape : layout_.shapes) put_varint(head, shape.list);
    for (const Layout::ShapeEntry& shape : layout_.shapes) put_varint(head, shape.size - 1);
    std::uint32_t next_row = 0;
    for (const Layout::ShapeEntry& shape : layout_.shapes)
      put_varint(head, shape.first_row - std::exchange(next_row, shape.first_row + 1));
    head.append(refs.view());
    put_varint(head, globals.size());
    for (const Attribute* attribute : globals) put_varint(head, nodes_.id_of(*attribute->node));
  }

  void put_order(const Block& block) {
    if (layout_.is_sorted_by_shape()) return;
    const std::span<Cell> shapes(residuals_, layout_.rows);
    std::copy(block.sequence().begin(), block.sequence().end(), shapes.begin());
    put_stream(sections_, {shapes}, {}, nullptr, layout_, {}, residuals_, scratch_);
  }

  /// From one record after another to one column after another.
  std::vector<std::span<Cell>> transpose(const Block& block) {
    std::vector<std::span<Cell>> columns;
    for (const Layout::Column& column : layout_.columns)
      columns.emplace_back(arena_.allocate<Cell>(column.size), column.size);
    Cell** targets = arena_.allocate<Cell*>(layout_.places.size());
    std::ranges::transform(layout_.places, targets, [&](Layout::Place place) {
      return &columns[place.column][place.offset];
    });
    auto* targets_of = arena_.allocate<std::span<Cell* const>>(layout_.shapes.size());
    for (std::size_t shape = 0; shape < layout_.shapes.size(); ++shape) {
      targets_of[shape] = {targets + layout_.shapes[shape].first_place,
                           layout_.places_of(shape).size()};
    }
    const Cell* cell = block.cells().data();
    const std::uint32_t* index = indexes_.data();
    for (const std::uint32_t shape : block.sequence()) {
      const std::uint32_t at = *index++;
      for (Cell* target : targets_of[shape]) target[at] = *cell++;
    }
    return columns;
  }

  void put_columns(const Block& block) {
    const std::vector<std::span<Cell>> cells = transpose(block);
    std::vector<PreparedColumn> columns(cells.size());
    for (std::size_t shape = 0; shape < layout_.shapes.size(); ++shape) {
      const std::span<const Layout::Place> places = layout_.places_of(shape);
      for (std::size_t slot = 0; slot < places.size(); ++slot)
        columns[places[slot].column].type = block.shapes()[shape]->columns[slot]->type;
    }
    std::vector<Stream> streams;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      PreparedColumn& column = columns[index];
      streams.push_back({cells[index], &layout_.columns[index]});
      if (is_text(column.type)) {
        column.texts = index_texts(cells[index]);
      } else if (layout_.rows >= fewest_rows_with_ranges) {
        column.range = range_of(column.type, cells[index]);
      }
      if (column.type != Type::real) continue;
      streams.push_back({{arena_.allocate<Cell>(cells[index].size()), cells[index].size()},
                         &layout_.columns[index]});
      split_decimals(cells[index], streams.back().values);
    }

    const std::vector<Prediction> predictions =
        choose_predictions(streams, layout_, block.sequence(), indexes_);
    std::size_t stream = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const PreparedColumn& column = columns[index];
      sections_.head.append(static_cast<char>(static_cast<std::uint8_t>(kind_of(column.type)) |
                                              (column.range ? has_range_flag : 0)));
      if (column.range) {
        put_varint(sections_.head, zigzag(column.range->first));
        put_varint(sections_.head, zigzag(column.range->second));
      }
      if (is_text(column.type)) sections_.add(column.texts);
      for (; stream < streams.size() && streams[stream].column == &layout_.columns[index];
           ++stream) {
        const auto source = predictions[stream].source;
        put_stream(sections_, streams[stream], predictions[stream],
                   source ? &streams[*source] : nullptr, layout_, block.sequence(), residuals_,
                   scratch_);
      }
    }
  }

  Arena arena_{std::size_t{1} << 20};
  SectionWriter sections_;
  NodeTableWriter nodes_;
  IdTable<std::uint8_t> seen_nodes_;
  Layout layout_;
  std::span<std::uint32_t> indexes_;  ///< for each record, which of its shape's it is
  Cell* residuals_ = nullptr;
  Buffer scratch_;
};

BlockEncoder::BlockEncoder() : state_(std::make_unique<State>()) {}
BlockEncoder::BlockEncoder(BlockEncoder&&) noexcept = default;
BlockEncoder& BlockEncoder::operator=(BlockEncoder&&) noexcept = default;
BlockEncoder::~BlockEncoder() = default;

void BlockEncoder::encode(const Block& block, EncodedBlock& out) {
  state_->encode(block, out);
}

void BlockWriter::write(EncodedBlock& block, bool is_last) {
  BlockHeader header = block.header;
  header.flags |= is_last ? BlockHeader::ends_file : 0;
  header.first_record = std::exchange(records_, records_ + block.rows);
  header.first_run = std::exchange(runs_, runs_ + block.ended_runs);
  const std::size_t size = block.bytes.size();
  block.bytes.clear();
  put_file_header(block.bytes);
  header.put(block.bytes);
  block.bytes.truncate(size);
  output_.write(
      block.bytes.view().substr(std::exchange(has_started_, true) ? file_header_size : 0));
}

}  // namespace caliq::compact

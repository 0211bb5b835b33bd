#include "format/compact/stored_block.hpp"

#include "format/compact/decimals.hpp"
#include "format/compact/runs.hpp"
#include "format/support/fill_in.hpp"

namespace caliq::compact {

std::string location(const std::string& name, std::uint64_t offset) {
  return fill_in("{}: byte {}", name, offset);
}

Error damage(const std::string& name, std::uint64_t offset, std::string_view what) {
  return {location(name, offset), fill_in("{}; --salvage reads the blocks that are intact", what)};
}

StoredBlock::StoredBlock(const std::string& name, Bytes& bytes, std::uint64_t offset,
                         const BlockHeader& header, Arena& arena)
    : name_(name),
      bytes_(bytes),
      offset_(offset),
      body_offset_(offset + BlockHeader::size + header.head_size),
      arena_(arena) {
  const std::string_view stored = read(offset + BlockHeader::size, header.head_size);
  if (checksum(stored) != header.head_checksum) {
    throw damage(name, offset + BlockHeader::size,
                 fill_in("the {} bytes of a block's head fail their checksum", stored.size()));
  }
  if (bytes.is_stream()) body_ = read(body_offset_, header.body_size);
  located([&] {
    WireReader in(stored);
    const std::uint32_t size = in.at_most(most_bytes, "the size of the head");
    head_ = Head(expand(in.rest(), size, arena), header.body_size);
  });
  streams_.resize(head_.streams.size());
  columns_.resize(head_.columns.size());
}

std::string_view StoredBlock::read(std::uint64_t offset, std::size_t size) {
  char* buffer = room_to_read(arena_, offset, size);
  return {buffer, bytes_.read(offset, {buffer, size})};
}

std::string_view StoredBlock::stored_bytes(const Section& section) {
  if (section.stored_size == 0) return section.content;
  const std::uint64_t offset = body_offset_ + section.offset;
  const std::string_view stored = body_ ? body_->substr(section.offset, section.stored_size)
                                        : read(offset, section.stored_size);
  if (checksum(stored) != section.checksum) {
    throw damage(name_, offset,
                 fill_in("the {} bytes of a section fail their checksum", stored.size()));
  }
  return stored;
}

std::string_view StoredBlock::content(const Section& section) {
  return expand(stored_bytes(section), section.size, arena_);
}

void StoredBlock::verify() {
  stored_bytes(head_.runs);
  if (head_.order) stored_bytes(head_.order->section);
  for (const Head::ColumnEntry& column : head_.columns) stored_bytes(column.texts);
  for (const Head::StreamEntry& stream : head_.streams) stored_bytes(stream.header.section);
}

void StoredBlock::bind(const Source& source, Catalog::Editor& editor) {
  for (std::size_t id = 0; id < builtin_nodes; ++id)
    nodes_.push_back({&source.catalog.builtin(id), &source.catalog.builtin(id)});
  located([&] {
    head_.nodes.bind(editor, sieve_.emplace(source.request, arena_), nodes_);
    for (const std::uint32_t id : head_.global_attributes) attribute_of(nodes_[id]);
    for (std::size_t index = 0; index < head_.columns.size(); ++index) {
      const Attribute& attribute = attribute_of(nodes_[head_.layout.columns[index].attribute]);
      if (kind_of(attribute.type) != head_.columns[index].kind)
        malformed("a column is not of its attribute's type");
    }
  });
}

std::vector<Block::Piece> StoredBlock::runs(Catalog::Editor& editor) {
  return located(
      [&] { return read_runs(content(head_.runs), head_.layout.rows, editor, *sieve_, nodes_); });
}

const Stream& StoredBlock::stream(std::uint32_t index) {
  Stream& stream = streams_[index];
  if (stream.column != nullptr) return stream;
  const auto& [header, column] = head_.streams[index];
  const Prediction& prediction = header.prediction;
  const Stream* source = prediction.source ? &this->stream(*prediction.source) : nullptr;
  const Layout::Column& layout = head_.layout.columns[column];
  const Stream decoded{{arena_.allocate<Cell>(layout.size), layout.size}, &layout};
  read_stream(header, content(header.section), decoded, source, head_.layout,
              prediction.previous == Prediction::Previous::record ? load_order() : Sequence());
  return stream = decoded;
}

const Cell* StoredBlock::decode_texts(const Section& section, std::span<const Cell> indexes) {
  std::vector<Cell> texts;
  for (WireReader in(content(section)); !in.rest().empty() && texts.size() < indexes.size();)
    texts.push_back(store_text(arena_, in.text()));
  Cell* cells = arena_.allocate<Cell>(indexes.size());
  for (std::size_t i = 0; i < indexes.size(); ++i) {
    if (indexes[i] >= texts.size()) malformed("a text is out of range");
    cells[i] = texts[indexes[i]];
    text_bytes_ += text_of(cells[i]).size();
    if (text_bytes_ > most_bytes) malformed("its text is longer than the limit");
  }
  return cells;
}

const Cell* StoredBlock::decode_column(std::uint32_t index) {
  const Head::ColumnEntry& column = head_.columns[index];
  const std::span<const Cell> first = stream(column.first_stream).values;
  if (column.kind == ColumnKind::texts) return decode_texts(column.texts, first);
  if (column.kind == ColumnKind::decimals) {
    Cell* cells = arena_.allocate<Cell>(first.size());
    join_decimals(first, stream(column.first_stream + 1).values, cells);
    return cells;
  }
  const Type type = attribute_of(nodes_[head_.layout.columns[index].attribute]).type;
  if (type == Type::boolean || type == Type::type) {
    for (const Cell cell : first) check_cell(type, cell);
  }
  return first.data();
}

const Cell* StoredBlock::column(std::uint32_t index) {
  if (columns_[index] == nullptr) columns_[index] = located([&] { return decode_column(index); });
  return columns_[index];
}

void StoredBlock::decode_order() {
  const Layout& layout = head_.layout;
  const std::span<std::uint32_t> shapes(arena_.allocate<std::uint32_t>(layout.rows), layout.rows);
  if (head_.order)
    read_indexes(*head_.order, content(head_.order->section), layout.shapes.size(), shapes);
  for (std::uint32_t shape = 0; !head_.order && shape < layout.shapes.size(); ++shape) {
    std::fill_n(&shapes[layout.shapes[shape].first_row], layout.shapes[shape].size, shape);
  }

  std::vector<std::pair<std::uint32_t*, std::uint32_t*>> rooms;
  std::uint32_t* next = rows_;
  for (const Layout::ShapeEntry& shape : layout.shapes) {
    rooms.emplace_back(next, next + shape.size);
    next += shape.size;
  }
  std::uint32_t row = first_row_;
  for (const std::uint32_t shape : shapes) {
    auto& [free, end] = rooms[shape];
    if (free == end) malformed("the order does not match the shapes");
    *free++ = row++;
  }
  for (std::size_t shape = 0; shape < rooms.size(); ++shape) {
    if (*(rooms[shape].second - layout.shapes[shape].size) !=
        first_row_ + layout.shapes[shape].first_row)
      malformed("the order does not match the shapes");
  }
  sequence_ = shapes;
}

const std::uint32_t* StoredBlock::number_rows_from(std::uint32_t first_row) {
  first_row_ = first_row;
  return rows_ = arena_.allocate<std::uint32_t>(head_.layout.rows);
}

Sequence StoredBlock::load_order() {
  if (sequence_.empty()) located([&] { decode_order(); });
  return sequence_;
}

}  // namespace caliq::compact

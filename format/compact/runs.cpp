#include "format/compact/runs.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "format/limits.hpp"

namespace caliq::compact {
namespace {

constexpr std::uint8_t ends_flag = 1;
constexpr std::uint8_t described_flag = 2;

void put_globals(Record globals, NodeTableWriter& nodes, std::uint32_t& last_ref, Buffer& out) {
  const Shape shape = globals.shape != nullptr ? *globals.shape : Shape();
  put_varint(out, shape.refs.size());
  for (const Node* ref : shape.refs) {
    const std::uint32_t id = nodes.id_of(*ref);
    put_varint(out, zigzag(std::uint64_t{id} - std::exchange(last_ref, id)));
  }
  put_varint(out, shape.columns.size());
  for (std::size_t slot = 0; slot < shape.columns.size(); ++slot) {
    put_varint(out, nodes.id_of(*shape.columns[slot]->node));
    WireValue::put(globals.value(slot), out, out);
  }
}

class GlobalsReader {
 public:
  GlobalsReader(Catalog::Editor& editor, std::span<const SiftedNode> nodes)
      : editor_(editor), nodes_(nodes) {}

  Record read(WireReader& in) {
    refs_.resize(in.count(limits::entries_per_record, "the number of globals"));
    for (const Node*& ref : refs_) {
      last_ref_ += unzigzag(in.varint());
      if (last_ref_ >= nodes_.size()) malformed("a reference is out of range");
      ref = interned(editor_, nodes_[last_ref_].whole);
    }
    columns_.resize(in.count(limits::entries_per_record, "the number of globals"));
    cells_.clear();
    for (const Attribute*& column : columns_) {
      column = &attribute_of(nodes_[in.below(nodes_.size(), "an attribute")]);
      const Value value = WireValue::parse(in, in).as_value_of(*column, editor_);
      if (!value) malformed("a global has no value");
      cells_.push_back(value.cell);
    }
    if (refs_.empty() && columns_.empty()) return {};
    return editor_.keep({&editor_.shape(refs_, columns_), cells_.data()});
  }

 private:
  Catalog::Editor& editor_;
  std::span<const SiftedNode> nodes_;
  std::uint64_t last_ref_ = 0;
  std::vector<const Node*> refs_;
  std::vector<const Attribute*> columns_;
  std::vector<Cell> cells_;
};

}  // namespace

std::vector<const Attribute*> global_attributes(std::span<const Block::Piece> pieces) {
  std::vector<const Attribute*> attributes;
  boost::unordered_flat_set<const Attribute*> seen;
  for (const Block::Piece& piece : pieces) {
    if (!piece.run || piece.run->globals.shape == nullptr) continue;
    piece.run->globals.for_each_entry([&](const Attribute& attribute, Value) {
      if (seen.insert(&attribute).second) attributes.push_back(&attribute);
    });
  }
  return attributes;
}

void put_runs(std::span<const Block::Piece> pieces, NodeTableWriter& nodes, Buffer& out) {
  Buffer names;
  Buffer list;
  put_varint(list, pieces.size());
  std::uint32_t row = 0;
  std::uint32_t last_ref = 0;
  for (const Block::Piece& piece : pieces) {
    put_varint(list, piece.end_row - std::exchange(row, piece.end_row));
    list.append(static_cast<char>((piece.ends ? ends_flag : 0) | (piece.run ? described_flag : 0)));
    if (!piece.run) continue;
    put_text(names, piece.run->file.text());
    put_globals(piece.run->globals, nodes, last_ref, list);
  }
  nodes.put(out);
  put_text(out, names.view());
  out.append(list.view());
}

std::vector<Block::Piece> read_runs(std::string_view content, std::uint32_t rows,
                                    Catalog::Editor& editor, NodeSieve& sieve,
                                    std::vector<SiftedNode>& nodes) {
  WireReader in(content);
  NodeTable(in, static_cast<std::uint32_t>(nodes.size())).bind(editor, sieve, nodes);
  WireReader names(in.text());
  GlobalsReader globals(editor, nodes);
  std::vector<Block::Piece> pieces(in.count(most_rows, "the number of runs"));
  std::uint32_t row = 0;
  for (Block::Piece& piece : pieces) {
    piece.end_row = row += in.at_most(rows - row, "the size of a run");
    const auto flags = in.fixed<std::uint8_t>();
    piece.ends = (flags & ends_flag) != 0;
    if (!piece.ends && &piece != &pieces.back()) malformed("a run is interrupted");
    if ((flags & described_flag) == 0) continue;
    const std::string_view name = names.text();
    piece.run = {name.empty() ? Name() : editor.name(name), globals.read(in)};
  }
  if (row != rows) malformed("some records are in no run");
  return pieces;
}

}  // namespace caliq::compact

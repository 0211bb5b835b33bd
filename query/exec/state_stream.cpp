#include "query/exec/state_stream.hpp"

#include <utility>

#include "format/compact/node_table.hpp"

namespace caliq {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;
constexpr std::size_t header_bytes = 2 * sizeof(std::uint32_t);

// What stands for a node or a shape. Numbers above these are of known ones.
constexpr std::uint32_t none = 0;
constexpr std::uint32_t definition = 1;
constexpr std::uint32_t first_known = 2;

[[noreturn]] void fail_damaged() {
  throw Error("a partial result is damaged or cut short");
}

}  // namespace

PartialSource source_of(std::string_view bytes) {
  return [bytes]() mutable { return std::exchange(bytes, {}); };
}

void StateWriter::put(std::uint64_t number) {
  if (piece_.size() >= piece_bytes) flush();
  compact::put_varint(piece_, number);
}

void StateWriter::put(__int128_t number) {
  const auto low = static_cast<std::int64_t>(number);
  put(compact::zigzag(low));
  put(compact::zigzag(static_cast<std::uint64_t>((number - low) >> 64)));
}

void StateWriter::put(std::string_view text) {
  put(std::uint64_t{text.size()});
  piece_.append(text);
}

void StateWriter::put(Value value) {
  put(static_cast<std::uint64_t>(value.type));
  if (is_text(value.type)) return put(value.text());
  if (value) value.type == Type::real ? put(value.real()) : put(compact::zigzag(value.cell));
}

void StateWriter::put(const Node* node) {
  const auto number_of = [&](const Node* known) {
    return known == nullptr            ? none
           : known->id < builtin_nodes ? first_known + known->id
                                       : node_numbers_[known->id];
  };
  const auto is_known = [&](const Node& other) { return number_of(&other) != none; };
  if (node != nullptr && !is_known(*node)) {
    visit_in_definition_order(*node, is_known, [&](const Node& other) {
      (*this)(definition, number_of(other.parent), number_of(other.attribute->node), other.value);
      node_numbers_[other.id] = first_known + builtin_nodes + nodes_++;
    });
  }
  put(number_of(node));
}

void StateWriter::put(const Shape* shape) {
  if (shape == nullptr) return put(none);
  if (const std::uint32_t number = shape_numbers_[shape->id]) return put(number);
  shape_numbers_[shape->id] = first_known + shapes_++;
  (*this)(definition, shape->refs.size(), shape->columns.size());
  for (const Node* ref : shape->refs) put(ref);
  for (const Attribute* column : shape->columns) put(column);
}

void StateWriter::put(const Run& run) {
  const Shape* shape = run.globals.shape;
  (*this)(run.file ? Value{Type::string, run.file.cell} : Value(), shape);
  for (std::size_t slot = 0; shape != nullptr && slot < shape->columns.size(); ++slot)
    put(run.globals.value(slot));
}

void StateWriter::flush() {
  if (piece_.empty()) return;
  Buffer framed;
  framed.room(header_bytes + piece_.size());
  compact::put_fixed(framed, static_cast<std::uint32_t>(piece_.size()));
  compact::put_fixed(framed, compact::checksum(piece_.view()));
  framed.append(piece_.view());
  piece_.clear();
  output_.write(framed.view());
}

void StateReader::next_piece() {
  if (pieces_.rest().empty()) pieces_ = compact::WireReader(source_());
  if (pieces_.rest().size() < header_bytes) fail_damaged();
  const auto size = pieces_.fixed<std::uint32_t>();
  const auto checksum = pieces_.fixed<std::uint32_t>();
  if (size > pieces_.rest().size()) fail_damaged();
  piece_ = compact::WireReader(pieces_.bytes(size));
  if (compact::checksum(piece_.rest()) != checksum) fail_damaged();
}

std::uint64_t StateReader::number() {
  if (piece_.rest().empty()) next_piece();
  return piece_.varint();
}

void StateReader::get(__int128_t& field) {
  field = static_cast<std::int64_t>(compact::unzigzag(number()));
  field += static_cast<std::int64_t>(compact::unzigzag(number())) * (__int128_t{1} << 64);
}

void StateReader::get(Position position) {
  position.row = number() - 1;
  if (position.row != Position::never) position.row += before_.rows;
}

void StateReader::get(Value& value) {
  value = {static_cast<Type>(number())};
  if (is_text(value.type)) {
    const std::string_view bytes = text();
    value.cell = catalog_.edit().name(bytes).cell;
  } else if (value) {
    value.cell =
        value.type == Type::real ? Value::of(next<double>()).cell : compact::unzigzag(number());
  }
}

const Node* StateReader::known_node(std::uint64_t number) const {
  if (number == none) return nullptr;
  number -= first_known;
  return number < builtin_nodes ? &catalog_.builtin(number) : nodes_.at(number - builtin_nodes);
}

void StateReader::get(const Node*& node) {
  std::uint64_t word = 0;
  while ((word = number()) == definition) {
    const Node* parent = known_node(number());
    const Attribute& attribute = compact::attribute_of(known_node(number()));
    const auto value = next<Value>();
    nodes_.push_back(catalog_.edit().node(parent, attribute, value));
  }
  node = known_node(word);
}

void StateReader::get(const Attribute*& attribute) {
  attribute = &compact::attribute_of(next<const Node*>());
}

void StateReader::get(const Shape*& shape) {
  const std::uint64_t word = number();
  if (word != definition) {
    shape = word != none ? shapes_.at(word - first_known) : nullptr;
    return;
  }
  std::vector<const Node*> refs(number());
  std::vector<const Attribute*> columns(number());
  for (const Node*& ref : refs) get(ref);
  for (const Attribute*& column : columns) get(column);
  shape = shapes_.emplace_back(&catalog_.edit().shape(refs, columns));
}

void StateReader::get(Run& run) {
  run = {{next<Value>().cell}, {}};
  const auto* shape = next<const Shape*>();
  if (shape == nullptr) return;
  std::vector<Cell> cells(shape->columns.size());
  for (Cell& cell : cells) cell = next<Value>().cell;
  run.globals = catalog_.edit().keep({shape, cells.data()});
}

}  // namespace caliq

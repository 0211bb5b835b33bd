#include "format/text/text_writer.hpp"

#include <utility>

#include "format/catalog.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t unwritten = ~0U;

void write_value(Value value, Buffer& out) {
  if (!is_text(value.type)) {
    out.advance_to(write_cell(out.room(max_cell_chars), value.type, value.cell));
    return;
  }
  const std::string_view text = value.text();
  char* at = out.room(2 * text.size());
  for (const char c : text) {
    // An escaped CR is not mistaken for half of a CRLF.
    if (c == '\\' || c == ',' || c == '=' || c == '\n' || c == '\r') *at++ = '\\';
    *at++ = c == '\n' ? 'n' : c;
  }
  out.advance_to(at);
}

void write_id(std::string_view key, std::uint32_t id, Buffer& out) {
  out.append(key);
  write_value(Value::of(std::uint64_t{id}), out);
}

}  // namespace

std::uint32_t TextWriter::written_id(const Node& node) const {
  // Older readers lack the last built-in node, so it is written like any other.
  if (node.id < Catalog::pointer_type_id) return node.id;
  return node.id < ids_.size() ? ids_[node.id] : unwritten;
}

void TextWriter::write_node(const Node& node, Buffer& out) {
  if (node.id >= ids_.size()) ids_.resize(2 * std::size_t{node.id}, unwritten);
  ids_[node.id] = node.id == Catalog::pointer_type_id ? node.id : next_id_++;
  write_id("__rec=node,id=", ids_[node.id], out);
  write_id(",attr=", written_id(*node.attribute->node), out);
  out.append(",data=");
  write_value(node.value, out);
  if (node.parent != nullptr) write_id(",parent=", written_id(*node.parent), out);
  out.append('\n');
}

std::uint32_t TextWriter::id_of(const Node& node, Buffer& out) {
  if (written_id(node) == unwritten) {
    visit_in_definition_order(
        node, [&](const Node& other) { return written_id(other) != unwritten; },
        [&](const Node& other) { write_node(other, out); });
  }
  return written_id(node);
}

void TextWriter::define(Printer& printer, Buffer& out) {
  if (std::exchange(owes_empty_globals_, printer.ends_without_globals_))
    out.append("__rec=globals\n");
  Buffer fields;
  for (const Shape* shape : printer.new_shapes_) {
    fields.clear();
    for (std::size_t i = 0; i < shape->refs.size(); ++i) {
      write_id(i == 0 ? ",ref=" : "=", id_of(*shape->refs[i], out), fields);
    }
    for (std::size_t i = 0; i < shape->columns.size(); ++i) {
      write_id(i == 0 ? ",attr=" : "=", id_of(*shape->columns[i]->node, out), fields);
    }
    if (!shape->columns.empty()) fields.append(",data");
    printer.fields_[shape->id] = fields.view();
  }
  printer.new_shapes_.clear();
}

void TextWriter::Printer::note(const Shape* shape) {
  if (shape->id >= is_known_.size()) {
    is_known_.resize(2 * std::size_t{shape->id} + 1);
    fields_.resize(is_known_.size());
  }
  if (is_known_[shape->id]) return;
  is_known_[shape->id] = true;
  new_shapes_.push_back(shape);
}

void TextWriter::Printer::prepare(const Slice& slice) {
  for (const Record& record : slice.records) note(record.shape);
  ends_without_globals_ = false;
  for (const RunEnd& end : slice.run_ends) {
    const Shape* globals = end.run.globals.shape;
    if (globals != nullptr) note(globals);
    ends_without_globals_ = globals == nullptr && end.position == slice.records.size();
  }
}

void TextWriter::Printer::write_line(std::string_view kind, Record record, Buffer& out) const {
  out.append(kind);
  if (record.shape != nullptr) {
    out.append(fields_[record.shape->id]);
    for (std::size_t slot = 0; slot < record.shape->columns.size(); ++slot) {
      out.append('=');
      write_value(record.value(slot), out);
    }
  }
  out.append('\n');
}

void TextWriter::Printer::write(const Slice& slice, Buffer& out) const {
  std::size_t position = 0;
  const auto write_records_to = [&](std::size_t end) {
    for (; position < end; ++position) write_line("__rec=ctx", slice.records[position], out);
  };
  for (const RunEnd& end : slice.run_ends) {
    write_records_to(end.position);
    if (&end != &slice.run_ends.back() || !ends_without_globals_)
      write_line("__rec=globals", end.run.globals, out);
  }
  write_records_to(slice.records.size());
}

}  // namespace caliq

#include "format/text/text_writer.hpp"

#include <fmt/compile.h>

#include <utility>

#include "format/catalog.hpp"
#include "format/support/id_table.hpp"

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

template <std::size_t Size>
void write_id(const char (&key)[Size], std::uint32_t id, Buffer& out) {
  char* at = std::copy_n(key, Size - 1, out.room(Size + max_cell_chars));
  out.advance_to(fmt::format_to(at, FMT_COMPILE("{}"), id));
}

void write_line(std::string_view kind, std::string_view fields, Record record, Buffer& out) {
  out.append(kind);
  out.append(fields);
  for (std::size_t slot = 0; record.shape != nullptr && slot < record.shape->columns.size();
       ++slot) {
    out.append('=');
    write_value(record.value(slot), out);
  }
  out.append('\n');
}

/// Calls `visit(line, record, end)` for each record, and with its `end` for each run's globals.
template <class Visit>
void for_each_line(const Slice& slice, const Visit& visit) {
  std::size_t position = 0;
  std::size_t line = 0;
  const auto visit_records_to = [&](std::size_t end) {
    for (; position < end; ++position) visit(line++, slice.records[position], nullptr);
  };
  for (const RunEnd& end : slice.run_ends) {
    visit_records_to(end.position);
    visit(line++, end.run.globals, &end);
  }
  visit_records_to(slice.records.size());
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
  const auto is_written = [&](const Node& other) { return written_id(other) != unwritten; };
  if (!is_written(node))
    visit_in_definition_order(node, is_written, [&](const Node& other) { write_node(other, out); });
  return written_id(node);
}

void TextWriter::define(Printer& printer, Buffer& out) {
  define_in_place(printer);
  out.append(printer.definitions_.view());
  printer.definitions_.clear();
  printer.new_shapes_.clear();
}

void TextWriter::define_in_place(Printer& printer) {
  Buffer& out = printer.definitions_;
  out.clear();
  // As if it defined a shape for the first line.
  if (std::exchange(owes_empty_globals_, printer.ends_without_globals_)) {
    out.append("__rec=globals\n");
    printer.new_shapes_.insert(printer.new_shapes_.begin(), {nullptr, 0, out.size()});
  }
  Buffer& fields = printer.new_fields_;
  fields.clear();
  for (auto& [shape, first_line, definitions_end, fields_end] : printer.new_shapes_) {
    if (shape == nullptr) continue;
    const std::size_t start = fields.size();
    for (std::size_t i = 0; i < shape->refs.size(); ++i) {
      if (i == 0) fields.append(",ref");
      write_id("=", id_of(*shape->refs[i], out), fields);
    }
    for (std::size_t i = 0; i < shape->columns.size(); ++i) {
      if (i == 0) fields.append(",attr");
      write_id("=", id_of(*shape->columns[i]->node, out), fields);
    }
    if (!shape->columns.empty()) fields.append(",data");
    if (shape->id != transient_id) printer.fields_[shape->id] = fields.view().substr(start);
    fields_end = fields.size();
    definitions_end = out.size();
  }
}

void TextWriter::Printer::note(const Shape* shape, std::size_t line) {
  if (shape->id >= is_known_.size()) {
    if (shape->id == transient_id) return new_shapes_.push_back({shape, line});
    is_known_.resize(2 * std::size_t{shape->id} + 1);
    fields_.resize(is_known_.size());
  }
  if (is_known_[shape->id]) return;
  is_known_[shape->id] = true;
  new_shapes_.push_back({shape, line});
}

void TextWriter::Printer::prepare(const Slice& slice) {
  new_shapes_.clear();
  for_each_line(slice, [&](std::size_t line, Record record, const RunEnd*) {
    if (record.shape != nullptr) note(record.shape, line);
  });
  const RunEnd* last = slice.run_ends.empty() ? nullptr : &slice.run_ends.back();
  ends_without_globals_ = last != nullptr && last->run.globals.shape == nullptr &&
                          last->position == slice.records.size();
}

void TextWriter::Printer::write(const Slice& slice, Buffer& out) const {
  auto next = new_shapes_.begin();
  std::size_t written = 0;
  std::size_t fields_start = 0;
  for_each_line(slice, [&](std::size_t line, Record record, const RunEnd* end) {
    std::string_view fields;
    for (; next != new_shapes_.end() && next->first_line == line; ++next) {
      out.append(definitions_.view().substr(written, next->definitions_end - written));
      written = next->definitions_end;
      fields = new_fields_.view().substr(fields_start, next->fields_end - fields_start);
      fields_start = next->fields_end;
    }
    if (record.shape == nullptr || record.shape->id != transient_id)
      fields = record.shape != nullptr ? std::string_view(fields_[record.shape->id]) : "";
    if (end == nullptr) return write_line("__rec=ctx", fields, record, out);
    if (end != &slice.run_ends.back() || !ends_without_globals_)
      write_line("__rec=globals", fields, record, out);
  });
}

}  // namespace caliq

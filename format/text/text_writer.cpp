#include "format/text/text_writer.hpp"

#include <fmt/compile.h>

#include <cstring>
#include <utility>

#include "format/catalog.hpp"
#include "format/support/id_table.hpp"

namespace caliq {
namespace {

/// Short texts are copied in steps of this size, without a call. Both sides have that to spare.
constexpr std::size_t copy_step = 32;

char* copy_padded(std::string_view text, char* out) {
  std::size_t done = 0;
  do {
    std::memcpy(out + done, text.data() + done, copy_step);
  } while ((done += copy_step) < text.size());
  return out + text.size();
}

template <std::size_t Size>
char* put(const char (&word)[Size], char* out) {
  return std::copy_n(word, Size - 1, out);
}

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
void write_line(const char (&kind)[Size], std::string_view fields, Record record, Buffer& out) {
  const std::size_t width = record.shape != nullptr ? record.shape->columns.size() : 0;
  const std::size_t for_numbers = width * (1 + max_cell_chars) + 1;
  char* at = put(kind, out.room(Size + fields.size() + copy_step + for_numbers));
  if (!fields.empty()) at = copy_padded(fields, at);
  for (std::size_t slot = 0; slot < width; ++slot) {
    const Value value = record.value(slot);
    *at++ = '=';
    if (is_text(value.type)) {
      out.advance_to(at);
      write_value(value, out);
      at = out.room(for_numbers);
    } else {
      at = write_cell(at, value.type, value.cell);
    }
  }
  *at++ = '\n';
  out.advance_to(at);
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

TextWriter::Id TextWriter::Id::of(std::uint32_t number) {
  Id id;
  char* const text = id.text.data();
  id.size = static_cast<std::uint8_t>(fmt::format_to(text, FMT_COMPILE("={}"), number) - text);
  return id;
}

inline char* TextWriter::Id::copy_to(char* out) const {
  const std::size_t used = size;
  std::memcpy(out, this, sizeof(Id));
  return out + used;
}

TextWriter::TextWriter() {
  // Older readers lack the last built-in node, so it is written like any other.
  for (std::uint32_t id = 0; id < Catalog::pointer_type_id; ++id) ids_.push_back(Id::of(id));
}

inline bool TextWriter::is_written(const Node& node) const {
  return node.id < ids_.size() && ids_[node.id].size > 0;
}

void TextWriter::write_node(const Node& node, Buffer& out) {
  constexpr std::size_t for_two_fields = 64;
  if (node.id >= ids_.size()) ids_.resize(node.id + std::min<std::size_t>(node.id, 1024));
  ids_[node.id] = Id::of(node.id == Catalog::pointer_type_id ? node.id : next_id_++);
  char* at = ids_[node.id].copy_to(put("__rec=node,id", out.room(for_two_fields)));
  at = ids_[node.attribute->node->id].copy_to(put(",attr", at));
  out.advance_to(put(",data=", at));
  write_value(node.value, out);
  at = out.room(for_two_fields);
  if (node.parent != nullptr) at = ids_[node.parent->id].copy_to(put(",parent", at));
  out.advance_to(put("\n", at));
}

[[gnu::noinline]] void TextWriter::write_with_ancestors(const Node& node, Buffer& out) {
  visit_in_definition_order(
      node, [&](const Node& other) { return is_written(other); },
      [&](const Node& other) { write_node(other, out); });
}

inline void TextWriter::write_fields(const Shape& shape, Buffer& fields, Buffer& definitions) {
  // In locals, or each would be loaded again after every write.
  const auto [refs, columns] = std::pair(shape.refs, shape.columns);
  std::span<const Id> ids = ids_;
  char* at = fields.room((refs.size() + columns.size() + 2) * sizeof(Id) + copy_step);
  const auto put_id = [&](const Node& node) {
    const std::uint32_t index = node.id;
    if (index >= ids.size() || ids[index].size == 0) [[unlikely]] {
      write_with_ancestors(node, definitions);
      ids = ids_;
    }
    at = ids[index].copy_to(at);
  };
  if (!refs.empty()) at = put(",ref", at);
  for (const Node* ref : refs) put_id(*ref);
  if (!columns.empty()) at = put(",attr", at);
  for (const Attribute* column : columns) put_id(*column->node);
  fields.advance_to(columns.empty() ? at : put(",data", at));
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
  Buffer& fields = printer.transient_fields_;
  fields.clear();
  for (auto& [shape, first_line, definitions_end, fields_end] : printer.new_shapes_) {
    if (shape == nullptr) continue;
    if (shape->id == transient_id) {
      write_fields(*shape, fields, out);
    } else {
      Buffer& known = printer.known_fields_;
      const std::size_t begin = known.size();
      write_fields(*shape, known, out);
      printer.fields_[shape->id] = {begin, static_cast<std::uint32_t>(known.size() - begin), true};
    }
    fields_end = fields.size();
    definitions_end = out.size();
  }
}

inline void TextWriter::Printer::note(const Shape* shape, std::size_t line) {
  if (shape->id != transient_id) {
    if (shape->id >= fields_.size()) fields_.resize(std::size_t{shape->id} + 64);
    if (std::exchange(fields_[shape->id].is_known, true)) return;
  }
  new_shapes_.emplace_back(shape, line);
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
      if (const std::size_t from = std::exchange(written, next->definitions_end); from < written)
        out.append(definitions_.view().substr(from, written - from));
      fields = {transient_fields_.view().data() + fields_start, next->fields_end - fields_start};
      fields_start = next->fields_end;
    }
    if (record.shape != nullptr && record.shape->id != transient_id) {
      const Fields known = fields_[record.shape->id];
      fields = {known_fields_.view().data() + known.begin, known.size};
    }
    if (end == nullptr) return write_line("__rec=ctx", fields, record, out);
    if (end != &slice.run_ends.back() || !ends_without_globals_)
      write_line("__rec=globals", fields, record, out);
  });
}

}  // namespace caliq

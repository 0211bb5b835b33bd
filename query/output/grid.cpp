#include "query/output/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace caliq {
namespace {

std::size_t width_of(Value value) {
  return display_width(printable(label_text(value)));
}

/// Finds the widest of many values without printing each: among numbers it is the least or the
/// greatest, or one that takes an exponent.
class Extent {
 public:
  void add(Value value) {
    if (value.type == Type::uint64) {
      note(unsigned_, value.cell);
    } else if (value.type == Type::int64) {
      note(signed_, static_cast<std::int64_t>(value.cell));
    } else if (value.type == Type::real && (value.cell == 0 || std::abs(value.real()) >= 1e-6) &&
               std::isfinite(value.real())) {
      note(real_, value.real());
    } else {
      widest_ = std::max(widest_, width_of(value));
      types_.add(value);
    }
  }

  void report(Widening& types, std::vector<Value>& extremes, std::size_t& widest) const {
    types.add(types_);
    widest = std::max(widest, widest_);
    const auto take = [&](const auto& range) {
      if (range.first > range.second) return;
      for (const Value value : {Value::of(range.first), Value::of(range.second)}) {
        types.add(value);
        extremes.push_back(value);
      }
    };
    take(unsigned_);
    take(signed_);
    take(real_);
  }

 private:
  template <class T>
  using Range = std::pair<T, T>;

  template <class T>
  static constexpr Range<T> empty{std::numeric_limits<T>::max(), std::numeric_limits<T>::lowest()};

  template <class T>
  static void note(Range<T>& range, T value) {
    range = {std::min(range.first, value), std::max(range.second, value)};
  }

  Range<std::uint64_t> unsigned_ = empty<std::uint64_t>;
  Range<std::int64_t> signed_ = empty<std::int64_t>;
  Range<double> real_ = empty<double>;
  Widening types_;
  std::size_t widest_ = 0;
};

void write_cell_of_grid(Buffer& out, Value value, const CellStyle& style) {
  if (is_text(value.type))
    return append_cell(out, printable(label_text(value)), style.width, style.align);
  std::array<char, max_display_chars> digits;  // NOLINT(*-member-init): written before it is read
  const char* end = write_for_display(digits.data(), widen_number(value, style.column_type));
  const auto size = static_cast<std::size_t>(end - digits.data());
  if (size > style.width || style.align == Align::left) {
    return append_cell(out, {digits.data(), size}, style.width, style.align);
  }
  char* at = out.room(style.width + 1);
  std::memset(at, ' ', style.width + 1);
  std::memcpy(at + style.width - size, digits.data(), size);
  out.advance_to(at + style.width + 1);
}

}  // namespace

void Grid::add_column(Name name, std::string_view title) {
  std::string shown = printable(title);
  const std::size_t width = display_width(shown);
  columns_.push_back({name, std::move(shown), width});
}

std::size_t Grid::fit(std::size_t widest) const {
  constexpr std::size_t narrowest = 4;
  return std::max(style_.max_width > 0 ? std::min(widest, style_.max_width) : widest, narrowest);
}

Align Grid::align(const GridColumn& column) const {
  const bool is_address = column.type == Type::address && style_.aligns_addresses_right;
  return is_number(column.type) || is_address ? Align::right : Align::left;
}

void Grid::abridge_if_deep(const Shape& shape) {
  constexpr std::uint32_t deep = 128;
  const auto is_deep = [](const Node* ref) { return ref->depth > deep; };
  if (std::ranges::none_of(shape.refs, is_deep) ||
      (style_.max_width == 0 && style_.shows_all_levels))
    return;
  std::vector<Field>& fields = abridged_[&shape];
  fields.assign(columns_.size(), {});
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    GridColumn& column = columns_[index];
    Field& field = fields[index];
    if (const std::size_t slot = Lookup(column.name).slot(shape); slot != Lookup::no_slot) {
      field = {shape.columns[slot], slot};
      continue;
    }
    // A long text shows its two ends, and each level takes at least the place of its slash.
    const std::span<const Node* const> levels = column.levels.nodes(shape);
    const std::size_t half = style_.max_width > 0 ? fit(style_.max_width) / 2 + 2 : levels.size();
    const bool shows_all = style_.shows_all_levels || !column.name;
    const std::size_t tail = std::min(shows_all ? half : 1, levels.size());
    const std::size_t head = shows_all ? std::min(half, levels.size() - tail) : 0;
    field.levels.assign(levels.begin(), levels.begin() + static_cast<std::ptrdiff_t>(head));
    field.levels.insert(field.levels.end(), levels.end() - static_cast<std::ptrdiff_t>(tail),
                        levels.end());
  }
}

std::vector<Field> Grid::fields_by_column(const Shape& shape) const {
  if (const auto found = abridged_.find(&shape); found != abridged_.end()) {
    std::vector<Field> fields = found->second;
    fields.resize(columns_.size());  // the shape lacks those that were added since
    return fields;
  }
  std::vector<Field> fields;
  std::vector<Field> by_column(columns_.size());
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Name name = columns_[index].name;
    Field& field = by_column[index];
    if (!name) {
      field = path_of(shape);
    } else if (const std::size_t slot = Lookup(name).slot(shape); slot != Lookup::no_slot) {
      field = {shape.columns[slot], slot};
    } else {
      if (fields.empty()) fields = fields_of(shape);
      if (const Field* found = find_field(fields, name)) field = *found;
      if (!style_.shows_all_levels && !field.levels.empty()) field.levels = {field.levels.back()};
    }
  }
  return by_column;
}

std::string Grid::node_text(const Field& field, Type type) {
  if (field.levels.size() != 1) return printable(field.text(label_text));
  return printable(label_text(widen_number(field.levels.front()->value, type)));
}

void Grid::measure(std::span<const Record> records) {
  struct Immediate {
    std::size_t slot;
    Type type;
    Extent* extent;
  };
  std::vector<Extent> extents(columns_.size());
  IdTable<std::vector<Immediate>> by_columns;
  IdTable<bool> is_measured;  // by shape
  for (const Record& record : records) {
    std::vector<Immediate>& immediates = by_columns[record.shape->columns_id];
    if (!std::exchange(is_measured[record.shape->id], true)) {
      immediates.clear();
      abridge_if_deep(*record.shape);
      const std::vector<Field> fields = fields_by_column(*record.shape);
      for (std::size_t index = 0; index < fields.size(); ++index) {
        const Field& field = fields[index];
        GridColumn& column = columns_[index];
        if (field.is_immediate()) {
          immediates.push_back({field.slot, field.attribute->type, &extents[index]});
        } else if (field.levels.size() == 1 && column.name) {
          extents[index].add(field.levels.front()->value);
        } else if (!field.levels.empty()) {
          column.widest = std::max(column.widest, display_width(node_text(field, Type::none)));
          if (column.name) column.types.add(field.levels.back()->value);
        }
      }
    }
    for (const Immediate& value : immediates)
      value.extent->add({value.type, record.cells[value.slot]});
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    GridColumn& column = columns_[index];
    extents[index].report(column.types, column.extremes, column.widest);
    column.type = column.types.type();
    for (const Value value : column.extremes) {
      column.widest = std::max(column.widest, width_of(widen_number(value, column.type)));
    }
  }
}

std::string Grid::titles() const {
  Buffer out;
  for (const GridColumn& column : columns_)
    append_cell(out, column.title, fit(column.widest), Align::left);
  return std::string(out.view());
}

bool Grid::describe(const Shape& shape, LineTemplate& line) const {
  const std::vector<Field> fields = fields_by_column(shape);
  bool has_value = false;
  Buffer text;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const Field& field = fields[index];
    const GridColumn& column = columns_[index];
    has_value |= field.is_immediate() || !field.levels.empty();
    if (field.is_immediate()) {
      line.add_cell(field, {write_cell_of_grid, width(index), align(column), column.type});
    } else {
      text.clear();
      append_cell(text, node_text(field, column.type), width(index), align(column));
      line.add_text(text.view());
    }
  }
  return has_value;
}

std::string globals_table(Record globals) {
  constexpr std::size_t widest_name = 24;
  constexpr std::size_t widest_text = 52;
  std::vector<std::pair<std::string, Value>> entries;
  std::size_t name_width = 0;
  std::size_t number_width = 0;
  if (globals.shape != nullptr) {
    globals.for_each_entry([&](const Attribute& attribute, Value value) {
      entries.emplace_back(printable(attribute.name.text()), value);
      name_width = std::max(name_width, display_width(entries.back().first));
      if (is_number(value.type)) number_width = std::max(number_width, width_of(value));
    });
  }
  Buffer out;
  for (const auto& [name, value] : entries) {
    append_cell(out, name, std::min(name_width, widest_name), Align::left);
    out.append(": ");
    const std::string text = printable(display_text(value));
    is_number(value.type) ? append_cell(out, text, number_width, Align::right)
                          : out.append(shorten(text, widest_text));
    out.append('\n');
  }
  return std::string(out.view());
}

}  // namespace caliq

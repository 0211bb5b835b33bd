#include "query/profiles/profile_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "query/frame/frame.hpp"

namespace caliq {
namespace {

constexpr Type disputed = Type::usr;

std::string_view hatchet_title(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> renamed{{
      {"module#cali.sampler.pc", "module"},
      {"sum#time.duration", "time"},
      {"sum#avg#sum#time.duration", "time"},
      {"inclusive#sum#time.duration", "time (inc)"},
      {"sum#avg#inclusive#sum#time.duration", "time (inc)"},
  }};
  for (const auto& [from, to] : renamed) {
    if (name == from) return to;
  }
  return name;
}

/// NaN is skipped, as pandas does. Integers that would wrap become a double.
Value profile_sum(Value a, Value b) {
  if (a.type == b.type && a.type != Type::real) {
    const __int128_t sum = a.integer() + b.integer();
    const Value exact{a.type, static_cast<Cell>(sum)};
    if (exact.integer() == sum) return exact;
  }
  return std::isnan(a.real()) ? b : std::isnan(b.real()) ? a : Value::of(a.real() + b.real());
}

/// The index of `key` in `list`, to which it is added if it is new.
template <class Map, class Key>
std::uint32_t index_in(Map& indexes, std::vector<Key>& list, const Key& key) {
  const auto [entry, is_new] = indexes.try_emplace(key, static_cast<std::uint32_t>(list.size()));
  if (is_new) list.push_back(key);
  return entry->second;
}

}  // namespace

std::uint32_t ProfileColumns::text(std::string_view text) {
  return index_in(texts_, profiles_.texts, valid_text(text));
}

std::uint32_t ProfileColumns::column_titled(std::string_view title) {
  const auto [entry, is_new] =
      by_title_.try_emplace(valid_text(title), static_cast<std::uint32_t>(growing_.size()));
  if (is_new) {
    growing_.emplace_back();
    profiles_.columns.push_back({entry->first});
  }
  return entry->second;
}

std::uint32_t ProfileColumns::open(const Attribute& attribute, std::size_t records) {
  std::optional<std::uint32_t>& usual = usual_columns_[attribute.node->id];
  if (!usual) {
    const Name name = attribute.alias && !uses_native_names_ ? attribute.alias : attribute.name;
    std::string title(hatchet_title(name.text()));
    // These are Hatchet's own, or Thicket's.
    for (const char* reserved : {"name", "nid", "node", "profile", "rank"})
      title += title == reserved ? "#2" : "";
    usual = column_titled(title);
  }
  std::uint32_t column = *usual;
  for (std::string title(attribute.name.text());
       growing_[column].owner && growing_[column].owner != attribute.name; title += "#2")
    column = column_titled(title);
  if (!std::exchange(growing_[column].owner, attribute.name))
    schema_.emplace_back(column, attribute.is(property::as_value));
  growing_[column].records += records;
  return column;
}

void ProfileColumns::make_room(std::uint32_t column, std::size_t rows) {
  growing_[column].types.resize(rows, Type::none);
  profiles_.columns[column].cells.resize(rows);
}

std::uint32_t ProfileColumns::with_text(std::optional<std::uint32_t> set, std::string_view added) {
  const std::uint32_t index = text(added);
  std::vector<std::uint32_t> texts;
  if (set) {
    const std::vector<std::uint32_t>& known = profiles_.text_sets[*set];
    if (std::ranges::contains(known, index)) return *set;
    texts = known;
  }
  texts.push_back(index);
  return index_in(text_sets_, profiles_.text_sets, texts);
}

void ProfileColumns::add(std::uint32_t column, std::size_t row, Value value, bool is_immediate) {
  if (row >= growing_[column].types.size()) make_room(column, row + row / 2 + 16);
  Type& type = growing_[column].types[row];
  Cell& cell = profiles_.columns[column].cells[row];
  if (value.type == Type::boolean) value.type = Type::int64;
  if (value.type == Type::string) {
    value.cell = with_text(type == Type::string ? std::optional<std::uint32_t>(cell) : std::nullopt,
                           value.text());
  } else if (type != Type::none && is_immediate && is_number(type)) {
    value = profile_sum({type, cell}, value);
  } else if (type != Type::none && value != Value{type, cell}) {
    value.type = disputed;
  }
  type = value.type;
  cell = value.cell;
}

/// The types are those that pandas arrives at from missing values, and from signed zeros beside
/// unsigned numbers.
std::uint32_t ProfileColumns::end_run(std::size_t records, std::size_t first_empty) {
  for (const auto& [column, is_metric] : schema_) {
    Growing& growing = growing_[column];
    growing.owner = {};
    growing.is_real |= std::exchange(growing.records, 0) < records;
    for (std::size_t row = first_empty; is_metric && row < profiles_.run.size(); ++row)
      add(column, row, Value::of(std::int64_t{0}), true);
  }
  const std::uint32_t index = index_in(schemas_, profiles_.schemas, schema_);
  schema_.clear();
  return index;
}

void ProfileColumns::finish() {
  for (std::uint32_t index = 0; index < growing_.size(); ++index) {
    make_room(index, profiles_.run.size());
    const std::vector<Type>& types = growing_[index].types;
    Profiles::Column& column = profiles_.columns[index];
    const bool has_text = std::ranges::contains(types, Type::string);
    const bool is_uniform = !growing_[index].is_real && is_number(types.front()) &&
                            std::ranges::adjacent_find(types, std::not_equal_to()) == types.end();
    column.type = has_text ? Type::string : is_uniform ? types.front() : Type::real;
    for (std::size_t row = 0; row < types.size(); ++row) {
      const Value value{types[row], column.cells[row]};
      if (value.type == column.type) continue;
      if (has_text) {
        column.cells[row] = is_number(value.type) ? with_text({}, to_string(value)) : ~Cell{0};
      } else {
        constexpr double missing = std::numeric_limits<double>::quiet_NaN();
        column.cells[row] = Value::of(is_number(value.type) ? value.real() : missing).cell;
      }
    }
  }
}

}  // namespace caliq

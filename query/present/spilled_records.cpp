#include "query/present/spilled_records.hpp"

#include <algorithm>
#include <cstring>

namespace caliq {
namespace {

constexpr std::size_t page_words = 16 << 10;

std::size_t words_of_text(Cell text) {
  return (sizeof(std::uint32_t) + text_of(text).size() + sizeof(Cell) - 1) / sizeof(Cell);
}

void put(std::vector<Cell>& page, Value value) {
  if (!is_text(value.type)) return page.push_back(value.cell);
  const std::string_view text = value.text();
  const std::size_t start = page.size();
  page.resize(start + words_of_text(value.cell));
  std::memcpy(&page[start], text.data() - sizeof(std::uint32_t),
              sizeof(std::uint32_t) + text.size());
}

Cell take(const std::vector<Cell>& page, std::size_t& at, Type type) {
  if (!is_text(type)) return page[at++];
  const auto text = reinterpret_cast<Cell>(&page[at]);
  at += words_of_text(text);
  return text;
}

}  // namespace

void SpilledRecords::write_page(std::vector<Cell>& page) {
  page.front() = page.size() - 1;
  spool_.append(page);
  page.resize(1);
}

void SpilledRecords::add(std::span<const Record> records, std::span<const std::vector<Value>> keys,
                         std::span<const std::uint32_t> order, std::uint64_t first_position) {
  const std::uint64_t start = spool_.size();
  std::vector<Cell> page(1);
  for (const std::uint32_t index : order) {
    const Record record = records[index];
    page.push_back(reinterpret_cast<Cell>(record.shape));
    page.push_back(first_position + index);
    for (const std::vector<Value>& key : keys) {
      page.push_back(static_cast<Cell>(key[index].type));
      put(page, key[index]);
    }
    for (std::size_t slot = 0; slot < record.shape->columns.size(); ++slot)
      put(page, record.value(slot));
    if (page.size() >= page_words) write_page(page);
  }
  if (page.size() > 1) write_page(page);
  parts_.push_back({start, spool_.size()});
}

bool SpilledRecords::advance(Part& part) {
  if (part.at == part.page.size()) {
    if (part.offset == part.end) return false;
    Cell size = 0;
    spool_.read(part.offset, {&size, 1});
    part.page.resize(size);
    spool_.read(part.offset + 1, part.page);
    part.offset += 1 + size;
    part.at = 0;
  }
  part.shape =
      reinterpret_cast<const Shape*>(part.page[part.at++]);  // NOLINT(performance-no-int-to-ptr)
  part.position = part.page[part.at++];
  part.keys.resize(rules_.is_descending.size());
  for (Value& key : part.keys) {
    key.type = static_cast<Type>(part.page[part.at++]);
    key.cell = take(part.page, part.at, key.type);
  }
  part.cells.clear();
  for (const Attribute* column : part.shape->columns)
    part.cells.push_back(take(part.page, part.at, column->type));
  return true;
}

bool SpilledRecords::comes_after(const Part& a, const Part& b) const {
  const std::weak_ordering order = rules_.compare(a.keys, b.keys);
  return std::is_eq(order) ? a.position > b.position : std::is_gt(order);
}

bool SpilledRecords::next(Arena& arena, Record& record, std::uint64_t& position) {
  const auto is_later = [&](const Part* a, const Part* b) { return comes_after(*a, *b); };
  if (!std::exchange(is_merging_, true)) {
    for (Part& part : parts_) {
      if (advance(part)) heap_.push_back(&part);
    }
    std::ranges::make_heap(heap_, is_later);
  }
  if (heap_.empty()) return false;
  std::ranges::pop_heap(heap_, is_later);
  Part& part = *heap_.back();
  const std::span<Cell> cells = arena.copy<Cell>(part.cells);
  for (std::size_t slot = 0; slot < cells.size(); ++slot) {
    if (is_text(part.shape->columns[slot]->type))
      cells[slot] = store_text(arena, text_of(cells[slot]));
  }
  record = {part.shape, cells.data()};
  position = part.position;
  if (advance(part)) {
    std::ranges::push_heap(heap_, is_later);
  } else {
    heap_.pop_back();
  }
  return true;
}

}  // namespace caliq

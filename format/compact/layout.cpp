#include "format/compact/layout.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "format/compact/wire.hpp"

namespace caliq::compact {

void Layout::arrange() {
  std::uint64_t total_rows = 0;
  std::uint64_t total_cells = 0;
  for (const ShapeEntry& shape : shapes) {
    total_rows += shape.size;
    total_cells += std::uint64_t{shape.size} * lists[shape.list].size();
  }
  if (total_rows > most_rows || total_cells > most_cells)
    malformed("it has more values than the limit");
  rows = static_cast<std::uint32_t>(total_rows);
  cells = static_cast<std::uint32_t>(total_cells);

  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> numbers;
  std::vector<std::size_t> last_list;
  std::vector<std::uint32_t> repeats;
  std::vector<std::vector<std::uint32_t>> columns_of_list(lists.size());
  const auto column_for = [&](std::uint32_t attribute, std::uint32_t repeat) {
    const auto [entry, is_new] = numbers.try_emplace({attribute, repeat}, columns.size());
    if (is_new) {
      columns.push_back({attribute});
      last_list.push_back(lists.size());
      repeats.push_back(0);
    }
    return entry->second;
  };
  for (std::size_t list = 0; list < lists.size(); ++list) {
    columns_of_list[list].reserve(lists[list].size());
    for (const std::uint32_t attribute : lists[list]) {
      const std::uint32_t first = column_for(attribute, 0);
      repeats[first] = std::exchange(last_list[first], list) == list ? repeats[first] + 1 : 0;
      columns_of_list[list].push_back(repeats[first] == 0 ? first
                                                          : column_for(attribute, repeats[first]));
    }
  }
  for (std::uint32_t index = 0; index < shapes.size(); ++index) {
    ShapeEntry& shape = shapes[index];
    shape.first_place = static_cast<std::uint32_t>(places.size());
    for (const std::uint32_t number : columns_of_list[shape.list]) {
      Column& column = columns[number];
      places.push_back({number, column.size});
      column.parts.push_back({index, column.size});
      column.size += shape.size;
    }
  }
}

bool Layout::is_sorted_by_shape() const {
  std::uint32_t row = 0;
  for (const ShapeEntry& shape : shapes) {
    if (shape.first_row != std::exchange(row, row + shape.size)) return false;
  }
  return true;
}

}  // namespace caliq::compact

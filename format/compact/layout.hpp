#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caliq::compact {

/// Where the values of a block's records stand in its columns. A column holds all values of one
/// attribute, sorted by shape; so there are no gaps to mark, like values lie together, and the
/// values of a segment are a slice of it.
struct Layout {
  /// The values that one shape has in a column.
  struct Part {
    std::uint32_t shape;
    std::uint32_t offset;
  };

  struct Column {
    std::uint32_t attribute;  ///< a node id
    std::uint32_t size = 0;
    std::vector<Part> parts = {};
  };

  /// Where one value of each record of a shape stands.
  struct Place {
    std::uint32_t column;
    std::uint32_t offset;
  };

  struct ShapeEntry {
    std::uint32_t list;  ///< of attributes
    std::uint32_t size;
    std::uint32_t first_row;
    std::uint32_t first_place = 0;
  };

  /// Columns are numbered as the lists first name them. An attribute that a list repeats has a
  /// column for each repeat. Throws if the block is past the limits.
  void arrange();

  [[nodiscard]] std::span<const Place> places_of(std::size_t shape) const {
    return {places.data() + shapes[shape].first_place, lists[shapes[shape].list].size()};
  }

  /// Whether each shape's records follow one another, so that their order need not be stored.
  [[nodiscard]] bool is_sorted_by_shape() const;

  /// Walking a column in the order of the records visits them all, so it must not be sparse.
  [[nodiscard]] bool may_use_record_order(const Column& column) const {
    return std::uint64_t{column.size} * 16 >= rows;
  }

  std::vector<std::vector<std::uint32_t>> lists;
  std::vector<ShapeEntry> shapes;  ///< in order of their first records

  // Set by `arrange`.
  std::uint32_t rows = 0;
  std::uint32_t cells = 0;
  std::vector<Column> columns;
  std::vector<Place> places;
};

}  // namespace caliq::compact

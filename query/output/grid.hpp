#pragma once

#include <string>
#include <vector>

#include "query/levels.hpp"
#include "query/output/line_formatter.hpp"
#include "query/widening.hpp"

namespace caliq {

/// The aligned columns of a table or a tree.
class Grid {
 public:
  struct Style {
    std::size_t max_width;  ///< 0 for no limit
    bool shows_all_levels;  ///< else a node's innermost value alone
    bool aligns_addresses_right;
  };

  explicit Grid(const Style& style) : style_(style) {}

  /// Without a name, the column holds the path.
  void add_column(Name name, std::string_view title);

  /// Widens the columns and their types for these records.
  void measure(std::span<const Record> records);

  [[nodiscard]] std::string titles() const;

  /// Says whether records of this shape have a value in any column. May be called on any thread.
  bool describe(const Shape& shape, LineTemplate& line) const;

  void drop_last_column() { columns_.pop_back(); }

  [[nodiscard]] Name name(std::size_t column) const { return columns_[column].name; }
  [[nodiscard]] std::size_t column_count() const { return columns_.size(); }
  [[nodiscard]] std::size_t width(std::size_t column) const { return fit(columns_[column].widest); }

  /// The width of a column whose widest text has `widest` columns.
  [[nodiscard]] std::size_t fit(std::size_t widest) const;

 private:
  struct GridColumn {
    Name name;
    std::string title;
    std::size_t widest;
    Levels levels{name};
    Widening types = {};
    Type type = Type::none;
    std::vector<Value> extremes = {};  ///< whose width depends on that type
  };

  [[nodiscard]] std::vector<Field> fields_by_column(const Shape& shape) const;
  void abridge_if_deep(const Shape& shape);
  [[nodiscard]] static std::string node_text(const Field& field, Type type);
  [[nodiscard]] Align align(const GridColumn& column) const;

  Style style_;
  std::vector<GridColumn> columns_;
  /// By shape and column: of very many levels, only those that can show.
  boost::unordered_flat_map<const Shape*, std::vector<Field>> abridged_;
};

/// A run's globals as `name : value` lines.
std::string globals_table(Record globals);

}  // namespace caliq

#pragma once

#include <vector>

#include "query/present/presentation.hpp"

namespace caliq {

/// Those that its segments still have, in no order. They must be loaded.
std::vector<std::uint32_t> rows_in(const Batch& batch);

/// Turns the segments of a batch back into records in the order of the input, with just the values
/// that will be printed. It is for one thread.
class RowMaker {
 public:
  RowMaker(Catalog& catalog, const PresentationPlan& plan);

  /// Cells go to `arena`; if that is not the batch's own, text is copied there too.
  void make(Batch& batch, Arena& arena);

  /// About what `make` takes from its arena.
  std::size_t bytes_for(const Batch& batch);

  // Valid until the next call.
  std::vector<Record> records;
  std::vector<std::vector<Value>> sort_values;  ///< for each key, a value for each record

 private:
  /// What is kept of one list of columns.
  struct Layout {
    const Shape* model = nullptr;
    std::vector<std::uint32_t> slots;
  };

  [[nodiscard]] bool is_named(const Attribute& attribute) const;
  const Layout& layout_for(const Shape& shape);
  void lay_out(const Shape& shape, Layout& layout);
  const Shape& shown_shape(const Shape& shape, const Shape& model);
  const Shape& with_inherited(const Shape& shape, const Node* inherited);
  void number_rows(const Batch& batch);
  void add_sort_values(const Segment& segment, Arena& arena);
  Value node_sort_value(std::size_t key, const Segment& segment);

  Catalog& catalog_;
  const PresentationPlan& plan_;
  IdTable<Layout> layouts_;
  IdTable<const Shape*> shown_shapes_;
  std::optional<Projection> named_nodes_;  ///< unless the path is shown
  std::vector<const Node*> refs_;
  std::vector<Lookup> named_lookups_;
  std::vector<Lookup> sort_lookups_;
  std::vector<Projection> sort_levels_;
  std::vector<std::uint32_t> positions_;  ///< by row: its place among the records
};

}  // namespace caliq

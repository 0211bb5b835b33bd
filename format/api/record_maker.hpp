#pragma once

#include <array>
#include <caliq/format.hpp>
#include <vector>

#include "format/catalog.hpp"
#include "format/support/arena.hpp"
#include "format/support/intern_table.hpp"

namespace caliq {

/// Turns a caller's entries into records. They repeat each other, so most are only compared with
/// an earlier one, and never ask the catalog. Cells and their text go to the caller's arena.
class RecordMaker {
 public:
  /// With `may_be_transient`, so does a shape that is unlikely to come again.
  RecordMaker(Catalog& catalog, bool may_be_transient)
      : catalog_(catalog), may_be_transient_(may_be_transient) {}

  Record record(std::span<const Entry> entries, Arena& arena);
  Record globals(std::span<const Entry> entries, Arena& arena);

 private:
  /// An entry but for its value, of which only the alternative counts. The catalog has its text.
  struct Form {
    Entry entry;
    const Attribute* attribute;  ///< null if there is no value
  };

  struct Part {
    const Form* form;
    Cell value;  ///< as the caller gave it; 0 if it is immediate
  };

  /// The entries that gave a shape.
  struct Model {
    std::span<const Part> parts;
    const Shape* shape;

    [[nodiscard]] bool fits(std::span<const Entry> entries) const;
  };

  /// Of the LentEntries with this serial.
  struct LentShape {
    std::uint64_t serial = 0;
    const Shape* shape = nullptr;
  };

  /// Asks the catalog about what differs from the last call, and leaves the entries in `parts_`.
  const Shape& shape_of(std::span<const Entry> entries, Arena& arena, bool is_transient = false);
  const Form& form_of(Catalog::Editor& editor, const Entry& entry, Type type);
  const Model* model_for(std::span<const Entry> entries, Arena& arena);

  Catalog& catalog_;
  bool may_be_transient_;
  InternTable<const Form*> forms_;
  Arena form_items_;
  InternTable<const Model*> models_;
  Arena model_items_;
  std::array<const Model*, 16384> guesses_{};
  std::array<LentShape, 4096> lent_shapes_{};
  std::vector<const Attribute*> columns_;
  std::vector<Part> parts_;
  std::vector<const Node*> nodes_;  ///< that of each part, if it has one
  std::size_t misses_ = 0;          ///< records since one had a model
};

}  // namespace caliq

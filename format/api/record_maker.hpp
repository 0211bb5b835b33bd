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
  explicit RecordMaker(Catalog& catalog) : catalog_(catalog) {}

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

  /// Leaves what a model needs in `parts_`.
  const Shape& shape_of(std::span<const Entry> entries, std::uint32_t properties, Arena& arena);
  const Form& form_of(Catalog::Editor& editor, const Entry& entry, Type type);
  const Model* model_for(std::span<const Entry> entries, Arena& arena);

  Catalog& catalog_;
  InternTable<const Form*> forms_;
  Arena form_items_;
  InternTable<const Model*> models_;
  Arena model_items_;
  std::array<const Model*, 16384> guesses_{};
  std::vector<const Attribute*> columns_;
  std::vector<Part> parts_;
};

}  // namespace caliq

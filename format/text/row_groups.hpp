#pragma once

#include <optional>
#include <vector>

#include "format/text/dictionary.hpp"
#include "format/text/scanner.hpp"

namespace caliq::text {

/// Gives the rows of a scan their shapes, and sorts them into segments. A group is the rows with
/// one prefix, for as long as its ids keep their meaning. It refers to its arguments.
class RowGroups {
 public:
  RowGroups(const Window& window, Scan& scan, Dictionary& dictionary, Arena& arena)
      : window_(window),
        scan_(scan),
        dictionary_(dictionary),
        arena_(arena),
        groups_(arena, scan.prefixes.size()) {}

  /// Binds the rows before `end`. The first of them that is left is in line `line`.
  void bind(Catalog::Editor& editor, std::uint32_t end, std::uint64_t line);

  /// Call when ids have changed. The same text may then be another shape, so from there on rows are
  /// bound one by one.
  void regroup();

  [[nodiscard]] std::uint32_t bound_rows() const { return bound_rows_; }

  /// Calls `visit(shape)` at least once for each shape of the bound rows from `first` on. Rows that
  /// were skimmed have an empty one.
  template <class Visit>
  void for_each_shape(std::uint32_t first, const Visit& visit) const {
    if (scan_.rows.size() < scan_.row_count) {
      static constexpr Shape unknown;
      visit(unknown);
    } else if (first == 0) {
      for (const Group& group : groups_.items()) visit(*group.sifted.shape);
    } else {
      for (const Row& row : scan_.rows.subspan(first)) visit(*groups_[row.prefix].sifted.shape);
    }
  }

  /// The groups with one shape.
  struct Part {
    const Shape* shape;
    bool is_wanted;
    bool has_escapes = false;
    std::uint32_t size = 0;
    std::uint32_t* rows = nullptr;  ///< they go on where those of the part before end

    [[nodiscard]] bool is_read() const { return size > 0 && is_wanted; }
  };

  /// Once all are bound. Rows are numbered from `first_row`, and `inherited` is set if they all
  /// inherit the same. Throws as the catalog does.
  std::vector<Part> parts(Catalog& catalog, Demand& demand, std::uint32_t first_row,
                          std::optional<const Node*> inherited);

 private:
  struct Group {
    SiftedShape sifted;
    std::uint32_t size;
    bool has_escapes;
  };

  Group resolve(Catalog::Editor& editor, const Prefix& prefix, std::uint32_t size);
  void bind_next_row(Catalog::Editor& editor, std::uint64_t line);

  const Window& window_;
  Scan& scan_;
  Dictionary& dictionary_;
  Arena& arena_;
  std::uint32_t bound_rows_ = 0;
  ArenaList<Group> groups_;              ///< a bound row's `prefix` is an index into these
  const Prefix* last_prefix_ = nullptr;  ///< that of the last group, unless ids have changed since
  bool is_regrouping_ = false;
  std::vector<std::uint32_t> current_group_;  ///< by prefix; stale below `first_current_group_`
  std::uint32_t first_current_group_ = 0;
};

}  // namespace caliq::text

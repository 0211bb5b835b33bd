#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/output/formatter.hpp"
#include "query/output/hierarchy.hpp"

namespace caliq {

/// Finds the fields of shapes but for the nodes of their paths, whose depth then costs nothing.
class FieldsBesidePath {
 public:
  explicit FieldsBesidePath(Catalog& catalog);

  std::vector<Field> of(const Shape& shape);

 private:
  Catalog& catalog_;
  Projection others_;
};

/// The value that a picture of a result shows.
struct Metric {
  /// The first aggregate that SELECT shows, else its last plain attribute, else `time`.
  explicit Metric(const FormatContext& context);

  /// A comparison's rows have `old` and `new`, and its globals say what those are of.
  void learn_from(Record globals);

  /// For records of which none has it.
  [[noreturn]] void reject_as_absent() const;

  Name name;
  Name baseline;  ///< set for a comparison
  std::string title;
  bool is_inclusive = false;
  bool is_seconds = false;
};

/// Reads the path of records, as labels of one kind.
Hierarchy::Route route_by_path(Hierarchy& hierarchy, Catalog& catalog);

/// A metric summed by path. Frame 0 is the root, and a parent comes before its children.
class CallTree {
 public:
  struct Frame {
    double self = 0;  ///< never negative
    double total = 0;
    double baseline_self = 0;
    double baseline_total = 0;
    std::vector<std::uint32_t> children = {};
  };

  CallTree(const FormatContext& context, const Result& result);

  /// Demangled.
  [[nodiscard]] std::string name(std::uint32_t frame) const;
  [[nodiscard]] std::uint32_t parent(std::uint32_t frame) const {
    return hierarchy_.labels()[frame].parent;
  }

  [[nodiscard]] bool has_baseline() const { return static_cast<bool>(metric.baseline); }

  Metric metric;
  std::vector<Frame> frames;

 private:
  void roll_up(double Frame::* self, double Frame::* total);

  Hierarchy hierarchy_;
};

/// What a format needs to make a CallTree.
FormatNeeds call_tree_needs(const FormatArguments& arguments);

/// What stands for the records outside any region.
inline constexpr std::string_view no_region = "(no region)";

}  // namespace caliq

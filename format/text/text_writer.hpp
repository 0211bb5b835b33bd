#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "format/context.hpp"
#include "format/support/buffer.hpp"
#include "format/support/growing_array.hpp"

namespace caliq {

/// Writes text .cali in two steps, so that threads can share the long one: `define` numbers the
/// nodes that records need and must be called in the order of the output; a Printer then writes
/// those records on any thread.
class TextWriter {
 public:
  /// Holds one thread's share of the work.
  class Printer {
   public:
    /// Notes the shapes that this printer has not met. Call before `define`.
    void prepare(const Slice& slice);

    /// If not, `define` has nothing to add for records.
    [[nodiscard]] bool has_new_shapes() const { return !new_shapes_.empty(); }

    /// After `define`. Each run ends with its globals line.
    void write(const Slice& slice, Buffer& out) const;

   private:
    friend class TextWriter;

    struct NewShape {
      const Shape* shape;
      std::size_t first_line;           ///< among those of the slice
      std::size_t definitions_end = 0;  ///< in `definitions_`
      std::size_t fields_end = 0;       ///< in `transient_fields_`
    };

    /// In `known_fields_`: a line's text from its kind up to its data.
    struct Fields {
      std::size_t begin = 0;
      std::uint32_t size = 0;
      bool is_known = false;
    };

    void note(const Shape* shape, std::size_t line);

    GrowingArray<Fields> fields_;  ///< by shape id
    Buffer known_fields_;
    std::vector<NewShape> new_shapes_;
    Buffer definitions_;
    Buffer transient_fields_;
    bool ends_without_globals_ = false;
  };

  TextWriter();

  /// Appends the node lines for the slice that `printer` has prepared, which is not empty.
  void define(Printer& printer, Buffer& out);

  /// The same, but leaves each to be written before the first line that needs it. The text then
  /// does not depend on where slices end.
  void define_in_place(Printer& printer);

 private:
  /// A node's id in the file, after its equals sign. It is spelled once and copied many times.
  struct Id {
    std::array<char, 15> text{};
    std::uint8_t size = 0;  ///< 0 until the node is written

    static Id of(std::uint32_t number);
    char* copy_to(char* out) const;
  };

  [[nodiscard]] bool is_written(const Node& node) const;
  void write_with_ancestors(const Node& node, Buffer& out);
  void write_node(const Node& node, Buffer& out);
  void write_fields(const Shape& shape, Buffer& fields, Buffer& definitions);

  std::vector<Id> ids_;  ///< by the catalog's node id
  std::uint32_t next_id_ = builtin_nodes;
  /// Caliper rejects an empty globals line, so one is written only where another run follows.
  bool owes_empty_globals_ = false;
};

}  // namespace caliq

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "format/context.hpp"
#include "format/support/buffer.hpp"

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
      std::size_t fields_end = 0;       ///< in `new_fields_`
    };

    void note(const Shape* shape, std::size_t line);

    std::vector<std::string> fields_;  ///< by shape id: the text from the kind up to the data
    std::vector<bool> is_known_;
    std::vector<NewShape> new_shapes_;
    Buffer definitions_;
    Buffer new_fields_;
    bool ends_without_globals_ = false;
  };

  /// Appends the node lines for the slice that `printer` has prepared, which is not empty.
  void define(Printer& printer, Buffer& out);

  /// The same, but leaves each to be written before the first line that needs it. The text then
  /// does not depend on where slices end.
  void define_in_place(Printer& printer);

 private:
  std::uint32_t id_of(const Node& node, Buffer& out);
  [[nodiscard]] std::uint32_t written_id(const Node& node) const;
  void write_node(const Node& node, Buffer& out);

  std::vector<std::uint32_t> ids_;  ///< by the catalog's node id
  std::uint32_t next_id_ = builtin_nodes;
  /// Caliper rejects an empty globals line, so one is written only where another run follows.
  bool owes_empty_globals_ = false;
};

}  // namespace caliq

#pragma once

// What stages hold, as bytes for another process with the same build. It is no storage format.
//
// A stream is cut into pieces of bounded size, each with a length and a checksum, so that neither
// side ever holds all of it. A node is spelled out where it is first used.

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/catalog.hpp"
#include "format/compact/wire.hpp"
#include "format/io/output.hpp"
#include "format/support/id_table.hpp"
#include "query/exec/stage.hpp"

namespace caliq {

/// The place of a record among all that were read, which moves when earlier ones join.
struct Position {
  static constexpr std::uint64_t never = ~std::uint64_t{0};
  std::uint64_t& row;
};

/// Gives the next bytes of a stream, valid until the next call: whole pieces, or none at its end.
using PartialSource = std::function<std::string_view()>;

/// For a stream that is all in memory.
PartialSource source_of(std::string_view bytes);

/// Calls must not overlap.
class StateWriter {
 public:
  /// Each write to `output` is one piece.
  explicit StateWriter(Output& output) : output_(output) {}

  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  void put(std::uint64_t number);
  void put(std::uint32_t number) { put(std::uint64_t{number}); }
  void put(bool flag) { put(std::uint64_t{flag}); }
  void put(double number) { put(std::byteswap(std::bit_cast<Cell>(number))); }
  void put(__int128_t number);
  void put(Position position) { put(position.row + 1); }
  void put(std::string_view text);
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(Value value);
  void put(const Node* node);
  void put(const Attribute* attribute) { put(attribute->node); }
  void put(const Shape* shape);
  void put(const Run& run);

  template <class Word>
  void put_array(std::span<const Word> words) {
    put(std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
  }

  /// After the last field.
  void flush();

 private:
  Output& output_;
  Buffer piece_;
  IdTable<std::uint32_t> node_numbers_;  ///< 0 if it has none yet
  std::uint32_t nodes_ = 0;
  IdTable<std::uint32_t> shape_numbers_;
  std::uint32_t shapes_ = 0;
};

/// Reads the same fields in the same order, into a catalog. Throws an Error for damage.
class StateReader {
 public:
  /// `before` is what comes before this stream's records.
  StateReader(PartialSource source, Catalog& catalog, InputExtent before = {})
      : source_(std::move(source)), catalog_(catalog), before_(before) {}

  template <class... Fields>
  void operator()(Fields&&... fields) {
    (get(fields), ...);
  }

  template <class Field>
  Field next() {
    Field field{};
    get(field);
    return field;
  }

  std::uint64_t number();

  /// Valid until the next field is read.
  std::string_view text() {
    const std::uint64_t size = number();
    return piece_.bytes(size);
  }

  [[nodiscard]] InputExtent before() const { return before_; }

 private:
  void get(std::uint64_t& field) { field = number(); }
  void get(std::uint32_t& field) { field = static_cast<std::uint32_t>(number()); }
  void get(bool& field) { field = number() != 0; }
  void get(double& field) { field = std::bit_cast<double>(std::byteswap(number())); }
  void get(__int128_t& field);
  void get(Position position);
  void get(std::string& field) { field = text(); }
  void get(Value& value);
  void get(const Node*& node);
  void get(const Attribute*& attribute);
  void get(const Shape*& shape);
  void get(Run& run);

  [[nodiscard]] const Node* known_node(std::uint64_t number) const;
  void next_piece();

  PartialSource source_;
  Catalog& catalog_;
  InputExtent before_;
  compact::WireReader pieces_{{}};
  compact::WireReader piece_{{}};
  std::vector<const Node*> nodes_;
  std::vector<const Shape*> shapes_;
};

}  // namespace caliq
